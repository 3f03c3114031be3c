//! Pages that need no script, for search engines and link previews. Each leads into the app.

mod methodology;
mod provider;

use recount_method::edition::Method;

use super::Style;
use crate::{About, Row};

pub const DIRECTORY_FILE: &str = "directory.html";
const METHODOLOGY_FILE: &str = "methodology.html";
const STYLE_FILE: &str = "page.css";
const SITEMAP_FILE: &str = "sitemap.xml";

/// Each is a file, and hosts cap their number. Those with a badge come first, and then it goes by ID.
pub const MAX_PROVIDER_PAGES: usize = 2000;

/// `title` and `description` are plain text, and `body` is markup.
struct Page {
    path: String,
    title: String,
    description: String,
    body: String,
}

pub(super) fn render(about: &About, method: &Method, rows: &[Row]) -> Vec<(String, String)> {
    let style = Style::of(method);
    let mut shown: Vec<_> = rows.iter().filter(|row| row.reviewed).collect();
    shown.sort_unstable_by_key(|row| (!row.badge, &row.id));
    shown.truncate(MAX_PROVIDER_PAGES);
    shown.sort_unstable_by_key(|row| &row.id);

    let mut pages = vec![directory(style, &shown), methodology::page(style, method)];
    pages.extend(shown.iter().map(|row| provider::page(style, method, row)));
    let base = about.base().map(|base| style.markup(&base));
    let sitemap = base.as_ref().map(|base| (SITEMAP_FILE.to_owned(), sitemap(base, &pages)));
    let index = style.markup(&about.title);
    let framed =
        pages.iter().map(|it| (it.path.clone(), frame(style, &index, base.as_deref(), it)));
    let sheet = (STYLE_FILE.to_owned(), include_str!("page.css").to_owned());
    framed.chain(sitemap).chain([sheet]).collect()
}

fn directory(style: Style, rows: &[&Row]) -> Page {
    let link = |row: &&Row| {
        let (path, name) = (provider::path(row), style.markup(&provider::name(row)));
        format!("<li><a href=\"{path}\"><bdi>{name}</bdi></a></li>\n")
    };
    let description = "The MCP servers whose publisher the operator has reviewed.";
    Page {
        path: DIRECTORY_FILE.to_owned(),
        title: "Reviewed providers".to_owned(),
        description: description.to_owned(),
        body: format!(
            "<h1>Reviewed providers</h1>\n<p>{description} <a href=\"./\">The rankings</a> have every provider.</p>\n<ul>\n{}</ul>\n",
            rows.iter().map(link).collect::<String>()
        ),
    }
}

/// `index` and `base` are markup.
fn frame(style: Style, index: &str, base: Option<&str>, page: &Page) -> String {
    let Page { path, body, .. } = page;
    let (title, description) = (style.markup(&page.title), style.markup(&page.description));
    let top = if path.contains('/') { "../" } else { "./" };
    let address = base.map(|base| {
        format!(
            "<link rel=\"canonical\" href=\"{base}{path}\">\n<meta property=\"og:url\" content=\"{base}{path}\">\n"
        )
    });
    format!(
        r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'self'; img-src 'self'; base-uri 'none'">
<title>{title} · {index}</title>
<meta name="description" content="{description}">
<meta property="og:type" content="website">
<meta property="og:site_name" content="{index}">
<meta property="og:title" content="{title}">
<meta property="og:description" content="{description}">
{}<link rel="icon" href="{top}icon.svg">
<link rel="stylesheet" href="{top}{STYLE_FILE}">
<header><a href="{top}"><bdi>{index}</bdi></a></header>
<main>
{body}</main>
<footer><a href="{top}{DIRECTORY_FILE}">Reviewed providers</a> · <a href="{top}{METHODOLOGY_FILE}">Methodology</a></footer>
</html>
"#,
        address.unwrap_or_default()
    )
}

fn sitemap(base: &str, pages: &[Page]) -> String {
    let paths = std::iter::once("").chain(pages.iter().map(|page| page.path.as_str()));
    let urls: String = paths.map(|path| format!("<url><loc>{base}{path}</loc></url>\n")).collect();
    format!(
        "<?xml version=\"1.0\" encoding=\"utf-8\"?>\n<urlset xmlns=\"http://www.sitemaps.org/schemas/sitemap/0.9\">\n{urls}</urlset>\n"
    )
}
