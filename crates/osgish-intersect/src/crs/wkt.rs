//! The syntax tree of well-known text (WKT), a notation for coordinate systems. It covers versions
//! 1 and 2, and ESRI's dialect.

use std::fmt;

use proj4wkt::parser::{Attribute, Processor};

/// The maximum nesting depth. The parser is recursive, so deeper text is rejected before parsing.
/// Real definitions nest about 8 deep.
const MAX_DEPTH: usize = 32;

/// A keyword and its bracketed arguments, such as `UNIT["metre",1]`.
#[derive(Clone, Debug)]
pub(super) struct WktNode {
    /// The keyword, in upper case.
    pub(super) keyword: String,
    /// The arguments that are not nodes: strings, numbers and bare words. Strings keep their
    /// quotes.
    values: Vec<String>,
    children: Vec<WktNode>,
}

impl WktNode {
    /// Parses a definition, and returns an artificial root node that contains it.
    ///
    /// The root is needed because ESRI can write a horizontal and a vertical coordinate system side
    /// by side. The root then has two children.
    pub(super) fn parse(text: &str) -> Option<Self> {
        if nesting_depth(text) > MAX_DEPTH {
            return None;
        }
        proj4wkt::parser::parse(&format!("ROOT[{text}]"), &TreeBuilder).ok()
    }

    /// Returns the value at an index, without its quotes.
    pub(super) fn text(&self, index: usize) -> Option<&str> {
        Some(self.values.get(index)?.trim_matches('"'))
    }

    pub(super) fn name(&self) -> &str {
        self.text(0).unwrap_or_default()
    }

    pub(super) fn number(&self, index: usize) -> Option<f64> {
        let number: f64 = self.text(index)?.parse().ok()?;
        number.is_finite().then_some(number)
    }

    /// Returns the children that have one of the keywords.
    pub(super) fn children(&self, keywords: &[&str]) -> impl Iterator<Item = &Self> {
        let children = self.children.iter();
        children.filter(|child| keywords.contains(&child.keyword.as_str()))
    }

    pub(super) fn child(&self, keywords: &[&str]) -> Option<&Self> {
        self.children(keywords).next()
    }

    pub(super) fn remove_children(&mut self, keywords: &[&str]) {
        self.children
            .retain(|child| !keywords.contains(&child.keyword.as_str()));
    }

    /// Returns the first node that has one of the keywords. The search is depth first, and includes
    /// this node.
    pub(super) fn find(&self, keywords: &[&str]) -> Option<&Self> {
        if keywords.contains(&self.keyword.as_str()) {
            return Some(self);
        }
        self.children.iter().find_map(|child| child.find(keywords))
    }

    /// Returns the EPSG code in the node's own `AUTHORITY` or `ID`.
    pub(super) fn epsg_code(&self) -> Option<u16> {
        let authority = self.child(&["AUTHORITY", "ID"])?;
        let is_epsg = authority.name().eq_ignore_ascii_case("EPSG");
        authority.text(1).filter(|_| is_epsg)?.parse().ok()
    }
}

impl fmt::Display for WktNode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let children = self.children.iter().map(Self::to_string);
        let items: Vec<String> = self.values.iter().cloned().chain(children).collect();
        write!(f, "{}[{}]", self.keyword, items.join(","))
    }
}

/// Returns the maximum nesting depth of the brackets that are outside quotes.
fn nesting_depth(text: &str) -> usize {
    let mut depth = 0_usize;
    let mut max_depth = 0;
    for byte in text.split('"').step_by(2).flat_map(str::bytes) {
        match byte {
            b'[' => depth += 1,
            b']' => depth = depth.saturating_sub(1),
            _ => {}
        }
        max_depth = max_depth.max(depth);
    }
    max_depth
}

/// The callback through which proj4wkt's parser builds [`WktNode`]s.
struct TreeBuilder;

impl<'a> Processor<'a> for TreeBuilder {
    type Err = std::io::Error;
    type Output = WktNode;

    fn process<I>(&self, keyword: &'a str, _depth: usize, items: I) -> std::io::Result<WktNode>
    where
        I: Iterator<Item = Attribute<'a, WktNode>>,
    {
        let mut node = WktNode {
            keyword: keyword.to_ascii_uppercase(),
            values: Vec::new(),
            children: Vec::new(),
        };
        for item in items {
            match item {
                Attribute::Quoted(text) => node.values.push(format!("\"{text}\"")),
                Attribute::Number(text) | Attribute::Label(text) => node.values.push(text.into()),
                Attribute::Keyword(_, child) => node.children.push(child),
            }
        }
        Ok(node)
    }
}
