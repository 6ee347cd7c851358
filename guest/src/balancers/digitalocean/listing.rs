//! `observed.digitalocean`: the account's balancers, as the API lists them.

use std::net::{IpAddr, Ipv4Addr};
use std::slice;

use super::settings::Id;
use crate::document::Document;
use crate::order::IntoOrdered;
use crate::syntax::Node;
use crate::values::Scalar;
use crate::words::quoted;

/// The API's default, and its most.
const PAGE_SIZES: [usize; 2] = [20, 200];

pub struct Listing<'a> {
    /// One for each id, as the last page that has it shows it.
    pub balancers: Vec<Listed<'a>>,
    /// Why a balancer that is not among them may exist all the same.
    pub gap: Option<String>,
}

/// One balancer, with an id that is safe in a URL.
#[derive(Clone, Copy)]
pub struct Listed<'a>(pub &'a Node<'a>);

impl<'a> Listing<'a> {
    pub fn of(document: &Document<'a>) -> Option<Self> {
        let listing = document.observed.as_ref()?.digitalocean?.0;
        let pages = listing.one_or_more();
        // A client library's list has no pages around it. The API's errors have an `id` too, but no `name`.
        let is_plain = listing.is_list() && pages.iter().all(|item| item.entry("name").is_some());
        let of_page = |page: &'a Node<'a>| page.get("load_balancers").or(page.get("load_balancer")).one_or_more();
        let items = pages.iter().flat_map(|page| if is_plain { slice::from_ref(page) } else { of_page(page) });
        let (readable, unreadable): (Vec<_>, Vec<_>) =
            items.map(Listed).partition(|item| Id::parse(item.id()).is_some());
        let by_id = readable.into_iter().map(|balancer| (balancer.id(), balancer)).into_map();
        let gap = if !unreadable.is_empty() {
            Some("a balancer in it has no valid `id`".into())
        } else if is_plain {
            PAGE_SIZES.contains(&pages.len()).then(|| only_full_pages(pages.len()))
        } else {
            gap(pages, by_id.len())
        };
        Some(Self { balancers: by_id.into_values().collect(), gap })
    }
}

fn only_full_pages(listed: usize) -> String {
    format!("its {listed} balancers may be only the first page")
}

fn is_bare_and_full(page: &Node) -> bool {
    page.entry("links").is_none() && PAGE_SIZES.contains(&page.get("load_balancers").items().len())
}

fn gap(pages: &[Node], listed: usize) -> Option<String> {
    if let Some(other) =
        pages.iter().find(|page| page.entry("load_balancers").is_none_or(|list| list.node.str().is_some()))
    {
        return Some(match other.get("message").str() {
            Some(message) => format!("it holds the API's error {}", quoted(message)),
            None => "it is not a response with a `load_balancers` list".into(),
        });
    }
    let all_link_to = |link| pages.iter().all(|page| !page.at("links.pages").get(link).is_blank());
    let total = pages.iter().filter_map(|page| page.at("meta.total").str()?.parse::<usize>().ok()).max();
    match total {
        Some(total) if listed < total => Some(format!("it shows {listed} of the account's {total} balancers")),
        _ if all_link_to("next") => Some("its last page is missing".into()),
        _ if all_link_to("prev") => Some("its first page is missing".into()),
        // A file with a bare list, as doctl prints it, comes as a page that says nothing of the others.
        None if !pages.is_empty() && pages.iter().all(is_bare_and_full) => Some(only_full_pages(listed)),
        _ => None,
    }
}

impl<'a> Listed<'a> {
    /// The text under keys joined by dots. The API and its clients mean the same by an empty and an absent one.
    pub fn text(self, keys: &str) -> &'a str {
        self.0.at(keys).str().unwrap_or_default()
    }

    pub fn id(self) -> &'a str {
        self.text("id")
    }

    pub fn name(self) -> &'a str {
        self.text("name")
    }

    pub fn status(self) -> &'a str {
        self.0.get("status").str().unwrap_or("unknown")
    }

    pub fn tag(self) -> &'a str {
        self.text("tag")
    }

    pub fn region(self) -> &'a str {
        self.0.get("region").str().unwrap_or(self.text("region.slug"))
    }

    pub fn network(self) -> &'a str {
        self.0.get("network").str().unwrap_or("EXTERNAL")
    }

    pub fn network_stack(self) -> &'a str {
        self.0.get("network_stack").str().unwrap_or("IPV4")
    }

    pub fn allowed_clients(self) -> impl Iterator<Item = &'a str> {
        self.0.at("firewall.allow").items().iter().filter_map(Node::str)
    }

    /// An address may show while the balancer is still `new`.
    pub fn ready_address(self) -> Option<IpAddr> {
        let address: Ipv4Addr = self.text("ip").parse().ok()?;
        (self.0.get("status").is("active") && !address.is_unspecified()).then_some(address.into())
    }
}
