//! What day it is, by Chrome's own database of time zones.

use cuecast_core::host::Calendar;
use cuecast_protocol::date::{Date, numbers_in};
use js_sys::{Object, Reflect};
use wasm_bindgen::prelude::*;

use super::Chrome;

#[wasm_bindgen]
extern "C" {
    /// A `Date`. The binding in js-sys cannot catch the error for an unknown zone.
    type Moment;

    #[wasm_bindgen(method, catch, js_name = toLocaleDateString)]
    fn to_locale_date_string(this: &Moment, locale: &str, options: &Object) -> Result<String, JsValue>;
}

impl Calendar for Chrome {
    fn today(&self, time_zone: Option<&str>) -> Option<Date> {
        let options = Object::new();
        if let Some(zone) = time_zone {
            Reflect::set(&options, &"timeZone".into(), &zone.into()).ok()?;
        }
        let text =
            js_sys::Date::new_0().unchecked_into::<Moment>().to_locale_date_string("en-US", &options).ok()?;
        let [month, day, year] = numbers_in(&text)[..] else { return None };
        Date::from_ymd_opt(year.try_into().ok()?, month, day)
    }
}
