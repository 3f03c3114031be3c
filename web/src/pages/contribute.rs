//! How to suggest a provider or dispute a result.

use leptos::prelude::*;
use recount_method::ProviderId;

use crate::shell::Visit;
use crate::ui::*;

pub fn page(Visit { site, router, .. }: Visit) -> AnyView {
    let contact = match site.root().about.contact.as_deref() {
        Some(address) if is_address(address, &["mailto:"]) => {
            let mailbox = address.trim_start_matches("mailto:");
            view! { <p>"Write to "<a href=address>{text(mailbox)}</a>"."</p> }.into_any()
        }
        Some(address) => view! { <p>"Reach the operator at "{link(address)}"."</p> }.into_any(),
        None => say("The operator has given no address. Ask whoever pointed you to this index."),
    };
    let provider = router.parameter("provider");
    let reference = move || {
        facts(vec![
            ("Provider", provider.read().parse::<ProviderId>().ok().map(|id| code(id.as_str()))),
            ("Publication", Some(code(&site.publication.digest.to_string()))),
            ("Edition", Some(text(&site.method.id))),
        ])
    };
    let list = |items: &[&str]| bullets(items.iter().map(|item| text(item)).collect());
    join([
        page_head("Suggest a provider, or dispute a result", "This index's operator decides what it lists, and reviews each correction."),
        left_out_of_address(router, |key, value| unless(key == "provider" && value.parse::<ProviderId>().is_ok(), value)),
        section("contact", "Where to write", "", contact),
        section("suggest", "Suggest a provider", "", join([
            say("Send what the collector needs to find it:"),
            list(&[
                "The public HTTPS endpoint, or the package's name on npm or PyPI.",
                "The publisher's name and domain, with a page that ties them to the server.",
                "The publisher's own pages on approvals, permissions, sign-in and revoking access.",
            ]),
            say("You can see roughly what it would score first:"),
            command(&["recount", "check", "https://mcp.tides.example/mcp", "--docs", "https://tides.example/docs/mcp"]),
        ])),
        section("dispute", "Dispute a result", "Only public evidence can change a score.", join([
            say("Name the check, and say which of these applies:"),
            list(&[
                "A page was not read. Send its address.",
                "A passage was missed or misread. Quote it. The operator can accept or reject a passage, with a published reason.",
                "The check does not apply, or the subject is wrongly attributed. Say why.",
                "A receipt is wrong. Collect again with recount check --out, and send that dossier.",
            ]),
            view! { <p><a href="#/inspect">"Inspect"</a>" shows why a passage did not count. Quote these in your message:"</p>{reference} }.into_any(),
        ])),
    ])
}
