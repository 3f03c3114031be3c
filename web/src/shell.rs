//! What surrounds every page: navigation, notices about the publication, and the footer.

use leptos::prelude::*;
use leptos::task::spawn_local;
use recount_base::DAY;
use recount_publication::ReadError;
use recount_publication::views::DIRECTORY_FILE;

use crate::browser;
use crate::pages::{self, NAVIGATION, Show};
use crate::refusals::Refusals;
use crate::route::Router;
use crate::site::Site;
use crate::ui::*;

/// What a page needs to know about this visit.
#[derive(Clone, Copy)]
pub struct Visit {
    pub site: &'static Site,
    pub router: Router,
    /// A newer publication is being served.
    pub replaced: RwSignal<bool>,
    /// The index's own edition, once the visitor has chosen to verify under it.
    pub trusted_edition: RwSignal<Option<String>>,
    pub refusals: Refusals,
}

impl Visit {
    pub async fn notice_replacement(self) -> bool {
        let replaced =
            self.replaced.try_get_untracked() == Some(true) || self.site.is_replaced().await;
        self.replaced.set(replaced);
        replaced
    }
}

/// The keyboard goes to the content, and the view to the top.
pub fn begin_page() {
    browser::focus("main");
    window().scroll_to_with_x_and_y(0.0, 0.0);
}

pub fn shell(
    site: Result<&'static Site, ReadError>,
    trusted_edition: Option<String>,
    show: Show,
) -> AnyView {
    let router = Router::listen();
    let visit = site.map(|site| Visit {
        site,
        router,
        replaced: RwSignal::new(site.was_replaced),
        trusted_edition: RwSignal::new(trusted_edition),
        refusals: Refusals::of(site.publication.digest),
    });
    let opened = visit.as_ref().ok().copied();
    Effect::watch(
        move || router.path.get(),
        move |_, _, _| {
            begin_page();
            if let Some(visit) = opened {
                spawn_local(async move { _ = visit.notice_replacement().await });
            }
        },
        false,
    );
    let links = NAVIGATION.map(|(path, label)| {
        let here = move || (router.path.read().split('/').next() == Some(path)).then_some("page");
        view! { <a href=format!("#/{path}") aria-current=here>{label}</a> }
    });
    view! {
        <header class="masthead">
            <button type="button" class="skip" on:click=|_| browser::focus("main")>"Skip to content"</button>
            <div class="sheet">
                <a class="brand" href="#/">"Recount"</a>
                <nav aria-label="Site">{Vec::from(links)}</nav>
                {theme_switch()}
            </div>
            {opened.map(notices)}
        </header>
        <main id="main" class="sheet" tabindex="-1">
            {move || {
                let path = router.path.get();
                untrack(|| pages::page(&path, router, &visit, show))
            }}
        </main>
        {opened.map(|visit| footer(visit.site))}
    }
    .into_any()
}

fn notices(visit: Visit) -> AnyView {
    let (root, clocks) = (visit.site.root(), &visit.site.method.clocks);
    let age = browser::now().seconds_since(root.published_at);
    let strip = |class: &'static str, title: &'static str, rest: AnyView| {
        view! { <div class=format!("strip {class}")><p class="sheet"><strong>{title}</strong>" "{rest}</p></div> }
    };
    let sample = "This index holds fictional providers, made to show how Recount works.";
    let consequence = if age > i64::from(clocks.assessment_days) * DAY {
        "Every rank here has since expired."
    } else {
        "Scores may have changed, and newer advisories are missing."
    };
    let stale = format!("It is {} old by your clock. {consequence}", duration(age));
    let future = "By your clock it has not been published yet. One of the two clocks is wrong.";
    let newer = move || {
        let rest = view! {
            "You are reading the one before. "
            <button type="button" class="link" on:click=|_| browser::reload()>"Load the new one"</button>
        };
        visit
            .replaced
            .get()
            .then(|| strip("caution", "A newer publication is out.", rest.into_any()))
    };
    let own_edition = move || {
        let rest =
            "These scores follow rules and weights that the operator chose, and you accepted.";
        visit
            .trusted_edition
            .read()
            .is_some()
            .then(|| strip("caution", "Not a released edition.", rest.into_any()))
    };
    let refused = move || {
        let rest =
            view! { "Do not rely on its scores. "<a href=visit.refusals.href()?>"See why"</a> };
        Some(strip("bad", "This browser has refused this publication.", rest.into_any()))
    };
    view! {
        {root.sample.then(|| strip("", "Sample data.", sample.into_any()))}
        {(age > DAY).then(|| strip("caution", "This publication is stale.", stale.into_any()))}
        {(age < -DAY).then(|| strip("caution", "This publication is dated in the future.", future.into_any()))}
        <div role="status">{refused}{own_edition}{newer}</div>
    }
    .into_any()
}

fn theme_switch() -> AnyView {
    let page = || document().document_element();
    let chosen = page().and_then(|page| page.get_attribute("data-theme")).unwrap_or_default();
    let choose = move |event| {
        let theme = event_target_value(&event);
        page().map(|page| page.set_attribute("data-theme", &theme));
        let storage = window().local_storage().ok().flatten();
        storage.map(|storage| storage.set_item("recount-theme", &theme));
    };
    let options = [("auto", "Auto"), ("light", "Light"), ("dark", "Dark")].map(
        |(value, label)| view! { <option value=value selected=chosen == value>{label}</option> },
    );
    view! { <label class="theme">"Theme"<select on:change=choose>{Vec::from(options)}</select></label> }.into_any()
}

fn footer(site: &'static Site) -> AnyView {
    let root = site.root();
    view! {
        <footer class="colophon">
            <div class="sheet">
                <div>
                    <p><strong>{text(&root.about.title)}</strong></p>
                    <p>
                        "Published "{moment(root.published_at)}" under edition "
                        <a href=pages::method_href(&site.method)>{text(&site.method.id)}</a>
                        ". Root "{digest(&site.publication.digest)}
                    </p>
                    <p class="links">
                        <a href="#/contribute">"Suggest a provider or dispute a result"</a>
                        <a href="feed.atom">"Feed"</a>
                        <a href="rankings.csv">"CSV"</a>
                        {site.method.behaviour().publishes_pages.then(|| view! { <a href=DIRECTORY_FILE>"Reviewed providers"</a> })}
                    </p>
                </div>
                <p>{text(&site.method.credit)}</p>
            </div>
        </footer>
    }
    .into_any()
}
