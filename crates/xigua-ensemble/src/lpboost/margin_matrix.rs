//! Where each member is right, a byte for each row, so that hundreds of members stay in cache.

use xigua_linalg::vectorised;

/// Lines of 1 and -1, all of one length.
pub(super) struct MarginMatrix(Vec<Vec<i8>>);

impl MarginMatrix {
    /// There must be a line at least.
    pub(super) fn new(lines: Vec<Vec<i8>>) -> Self {
        Self(lines)
    }

    /// Adds a line, and returns its index.
    pub(super) fn push(&mut self, line: Vec<i8>) -> usize {
        self.0.push(line);
        self.0.len() - 1
    }

    pub(super) fn rows(&self) -> usize {
        self.0[0].len()
    }

    pub(super) fn line(&self, line: usize) -> &[i8] {
        &self.0[line]
    }

    pub(super) fn lines(&self) -> &[Vec<i8>] {
        &self.0
    }

    /// The sum of some lines, each times its factor.
    pub(super) fn combination(&self, terms: impl Iterator<Item = (usize, f64)>) -> Vec<f64> {
        let mut terms: Vec<_> = terms.filter(|&(_, factor)| factor != 0.0).collect();
        terms.resize(terms.len().next_multiple_of(4), (0, 0.0));
        let mut sums = vec![0.0; self.rows()];
        for four in terms.as_chunks::<4>().0 {
            add_four(&mut sums, four.map(|(line, _)| self.line(line)), four.map(|term| term.1));
        }
        sums
    }

    /// The sum of a line's signs times `weights`.
    pub(super) fn edge(line: &[i8], weights: &[f64]) -> f64 {
        const LANES: usize = 32;
        let ((line, line_rest), (weights, rest)) =
            (line.as_chunks::<LANES>(), weights.as_chunks::<LANES>());
        let sums = vectorised(
            #[inline(always)]
            || {
                let mut sums = [0.0; LANES];
                for (signs, weights) in line.iter().zip(weights) {
                    for lane in 0..LANES {
                        sums[lane] += f64::from(signs[lane]) * weights[lane];
                    }
                }
                sums
            },
        );
        let rest = line_rest.iter().zip(rest).map(|(&sign, weight)| f64::from(sign) * weight);
        sums.into_iter().chain(rest).sum()
    }
}

/// Four lines at a time, so that the sums are read and written less often.
fn add_four(sums: &mut [f64], [a, b, c, d]: [&[i8]; 4], [p, q, r, s]: [f64; 4]) {
    vectorised(
        #[inline(always)]
        move || {
            for ((((sum, &a), &b), &c), &d) in sums.iter_mut().zip(a).zip(b).zip(c).zip(d) {
                *sum +=
                    (p * f64::from(a) + q * f64::from(b)) + (r * f64::from(c) + s * f64::from(d));
            }
        },
    );
}
