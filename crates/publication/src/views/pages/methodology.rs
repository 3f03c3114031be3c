//! The edition's own text, and its controls.

use recount_method::edition::{Control, Method};

use super::{METHODOLOGY_FILE, Page, Style};

pub(super) fn page(style: Style, method: &Method) -> Page {
    let paragraphs = |text: &str| -> String {
        text.split("\n\n").map(|part| format!("<p>{}</p>\n", style.markup(part))).collect()
    };
    let mut body = format!(
        "<h1>Methodology</h1>\n{}<p><a class=\"open\" href=\"./#/method\">See every check, and a worked example</a></p>\n",
        paragraphs(&method.text.summary)
    );
    for section in &method.text.sections {
        body +=
            &format!("<h2>{}</h2>\n{}", style.markup(&section.title), paragraphs(&section.body));
    }
    for (heading, advanced) in [("Baseline controls", false), ("Advanced controls", true)] {
        body += &format!("<h2>{heading}</h2>\n");
        let controls = method.controls.iter().filter(|it| it.advanced == advanced);
        body.extend(controls.map(|it| control(style, it)));
    }
    body += "<h2>Limitations</h2>\n";
    body.extend(method.text.limitations.iter().chain([&method.credit]).map(|it| paragraphs(it)));
    Page {
        path: METHODOLOGY_FILE.to_owned(),
        title: format!("How MCP servers are scored: edition {}", method.id),
        description: method.text.summary.split("\n\n").next().unwrap_or_default().to_owned(),
        body,
    }
}

fn control(style: Style, control: &Control) -> String {
    let [id, title, question] =
        [&control.id, &control.title, &control.question].map(|text| style.markup(text));
    format!(
        "<h3 id=\"{id}\"><a href=\"./#/method?section={id}\">{title}</a> <small>{id}</small></h3>\n<p>{question}</p>\n"
    )
}
