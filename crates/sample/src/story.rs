//! The providers of the demo, read from the files under `fleet/`.

use std::io;

use include_dir::{Dir, include_dir};

use crate::calendar::Calendar;
use crate::provider::Provider;

/// The story has 60 days, from day 0 to this one.
pub const LAST_DAY: u32 = 59;

/// The days that the demo publishes. Between them they catch each event of the story.
pub const DEMO_DAYS: [u32; 8] = [0, 11, 21, 27, 37, 46, 53, LAST_DAY];

static FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/fleet");

/// In the order of their IDs.
pub fn providers(calendar: Calendar) -> io::Result<Vec<Provider>> {
    let files = FILES.dirs().flat_map(Dir::files);
    let mut providers = files
        .map(|file| {
            read(file.contents_utf8().unwrap_or_default(), calendar).map_err(|problem| {
                io::Error::other(format!("{}: {problem}", file.path().display()))
            })
        })
        .collect::<io::Result<Vec<_>>>()?;
    providers.sort_by(|a, b| a.entry.id.cmp(&b.entry.id));
    Ok(providers)
}

/// A catalog entry holds times, so a file writes `{day 12}` where the time of that day belongs.
fn read(template: &str, calendar: Calendar) -> Result<Provider, String> {
    let mut parts = template.split("{day ");
    let mut text = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let (day, rest) = part
            .split_once('}')
            .and_then(|(day, rest)| Some((day.parse().ok()?, rest)))
            .ok_or("`{day ` must be followed by a whole number and `}`")?;
        text += &calendar.time_of(day).to_string();
        text += rest;
    }
    let mut provider: Provider = toml::from_str(&text).map_err(|error| error.to_string())?;
    provider.entry.badge = true;
    provider.tested.iter().try_for_each(|tested| tested.add_to(&mut provider.entry))?;
    Ok(provider)
}
