//! Between days since 1970 and dates of the Gregorian calendar, in any year.

/// The days before a month, in a year that starts with March so that the leap day comes last.
const MONTH_STARTS: [i64; 12] = [0, 31, 61, 92, 122, 153, 184, 214, 245, 275, 306, 337];

/// From 1 March of the year 0.
const DAYS_TO_1970: i64 = 719_468;

/// A year, a month from 1 and a day from 1.
pub type Date = (i64, i64, i64);

fn march_first(year: i64) -> i64 {
    year * 365 + year.div_euclid(4) - year.div_euclid(100) + year.div_euclid(400) - DAYS_TO_1970
}

/// A day past the end of its month runs on into the next.
pub fn days((year, month, day): Date) -> i64 {
    march_first(year - i64::from(month < 3)) + MONTH_STARTS[(month + 9) as usize % 12] + day - 1
}

pub fn date(days: i64) -> Date {
    let mut year = ((days + DAYS_TO_1970) * 400).div_euclid(146_097) + 1;
    while march_first(year) > days {
        year -= 1;
    }
    let into_year = days - march_first(year);
    let since_march = MONTH_STARTS.partition_point(|start| *start <= into_year) - 1;
    let month = (since_march as i64 + 2) % 12 + 1;
    (year + i64::from(month < 3), month, into_year - MONTH_STARTS[since_march] + 1)
}

#[cfg(test)]
mod tests {
    use super::{date, days};

    #[test]
    fn every_day_of_a_cycle_is_where_the_library_has_it() {
        let epoch = jiff::civil::date(1970, 1, 1);
        for count in (-800_000..-700_000).chain(-50_000..100_000) {
            let day = epoch + jiff::SignedDuration::from_hours(count * 24);
            let expected = (day.year().into(), day.month().into(), day.day().into());
            assert_eq!((date(count), days(expected)), (expected, count));
        }
    }
}
