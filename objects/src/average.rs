//! The pairs of figures that QTIME, NETTIME and XBATCHSZ show.

use crate::Value;

/// Moving averages, over the last few samples and over many.
#[derive(Clone, Copy, Debug, Default)]
pub struct Average(Option<[f64; 2]>);

impl Average {
    pub fn add(&mut self, sample: i64) {
        let (sample, [short, long]) = (sample as f64, self.0.unwrap_or([sample as f64; 2]));
        self.0 = Some([short + (sample - short) / 8.0, long + (sample - long) / 64.0]);
    }
}

/// With no samples both figures are -1, which DISPLAY shows as blanks.
impl From<Average> for Value {
    fn from(average: Average) -> Self {
        Self::Numbers(average.0.unwrap_or([-1.0; 2]).map(|figure| figure.round() as i64).into())
    }
}
