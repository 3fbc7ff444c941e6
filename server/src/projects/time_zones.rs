//! A project's time zone, which says what day `{{$today}}` is.

use cuecast_protocol::date::Date;
use jiff::tz::TimeZone;

use crate::text::text;
use crate::{Error, Result, Timestamp};

/// The zone as the IANA database spells it. An empty name stands for each runner's own zone.
pub(crate) fn checked_time_zone(name: &str) -> Result<Option<String>> {
    if name.trim().is_empty() {
        return Ok(None);
    }
    let known = TimeZone::get(name.trim()).ok().and_then(|zone| zone.iana_name().map(str::to_owned));
    known.map(Some).ok_or_else(|| Error::invalid("time_zone", text!("must-be-time-zone")))
}

/// The server knows no runner's zone, so without one it goes by UTC.
pub(crate) fn date_at(time_zone: Option<&str>, moment: Timestamp) -> Option<Date> {
    let zone = TimeZone::get(time_zone.unwrap_or("UTC")).ok()?;
    let date = zone.to_datetime(jiff::Timestamp::from_millisecond(moment.0).ok()?).date();
    Date::from_ymd_opt(date.year().into(), date.month().try_into().ok()?, date.day().try_into().ok()?)
}
