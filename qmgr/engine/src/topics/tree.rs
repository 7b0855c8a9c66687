//! The topic tree. A wildcard is a branch of its own, so a publication visits only the nodes that
//! match it. A node lasts while it or one below it holds something.

use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::HashMap;
use slab::Slab;
use weir_objects::Object;
use weir_types::glob::Wild;

use super::pattern::{Pattern, Scheme};
use super::subscription::SubscriptionId;
use crate::Position;

pub(crate) type NodeId = usize;
const ROOT: NodeId = 0;

pub(crate) struct Tree(Slab<Node>);

#[derive(Default)]
pub(crate) struct Node {
    /// Its parent, and the step from there.
    from: Option<(NodeId, Wild<Arc<str>>)>,
    children: HashMap<Arc<str>, NodeId>,
    /// The branches for `+` and `#`.
    wild: [Option<NodeId>; 2],
    pub object: Option<Arc<Object>>,
    pub subscriptions: BTreeSet<SubscriptionId>,
    /// Those with character wildcards, whose stem this is.
    pub stemming: BTreeSet<SubscriptionId>,
    pub retained: Option<Position>,
    pub publishers: u32,
}

impl Node {
    fn is_unused(&self) -> bool {
        let holds_nothing = self.object.is_none() && self.retained.is_none() && self.publishers == 0;
        let is_leaf = self.children.is_empty() && self.wild == [None; 2];
        holds_nothing && is_leaf && self.subscriptions.is_empty() && self.stemming.is_empty()
    }

    fn is_any(&self) -> bool {
        matches!(self.from, Some((_, Wild::Any)))
    }
}

impl Default for Tree {
    fn default() -> Self {
        Self([(ROOT, Node::default())].into_iter().collect())
    }
}

impl Tree {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn find(&self, topic: &str) -> Option<&Node> {
        self.along(topic.split('/')).nth(topic.split('/').count())
    }

    /// The root, and then the node of each level as far as there is one.
    pub fn along<'a>(&self, mut levels: impl Iterator<Item = &'a str>) -> impl Iterator<Item = &Node> {
        let mut next = Some(ROOT);
        std::iter::from_fn(move || {
            let node = &self.0[next?];
            next = levels.next().and_then(|level| node.children.get(level).copied());
            Some(node)
        })
    }

    pub fn change(&mut self, topic: &str, change: impl FnOnce(&mut Node)) {
        self.change_at(topic.split('/').map(Wild::Exactly), change);
    }

    /// Gives `change` the set that subscriptions with this pattern belong in.
    pub fn change_subscriptions(
        &mut self,
        pattern: &Pattern,
        change: impl FnOnce(&mut BTreeSet<SubscriptionId>),
    ) {
        let stem = pattern.stem();
        let plain = stem.iter().map(|level| Wild::Exactly(level.as_str()));
        match &pattern.scheme {
            Scheme::Levels(steps) => self.change_at(
                steps.iter().map(|step| match step {
                    Wild::Any => Wild::Any,
                    Wild::One => Wild::One,
                    Wild::Exactly(level) => Wild::Exactly(level.as_str()),
                }),
                |node| change(&mut node.subscriptions),
            ),
            Scheme::Characters(_) if pattern.is_wild() => {
                self.change_at(plain, |node| change(&mut node.stemming))
            }
            Scheme::Characters(_) => self.change_at(plain, |node| change(&mut node.subscriptions)),
        }
    }

    fn change_at<'a>(&mut self, steps: impl Iterator<Item = Wild<&'a str>>, change: impl FnOnce(&mut Node)) {
        let mut id = steps.fold(ROOT, |parent, step| self.child(parent, step));
        change(&mut self.0[id]);
        while id != ROOT && self.0[id].is_unused() {
            let (parent, step) = self.0.remove(id).from.expect("only the root has no parent");
            match step {
                Wild::Exactly(level) => drop(self.0[parent].children.remove(&level)),
                wild => self.0[parent].wild[usize::from(wild == Wild::Any)] = None,
            }
            id = parent;
        }
    }

    fn child(&mut self, parent: NodeId, step: Wild<&str>) -> NodeId {
        let (fresh, node) = (self.0.vacant_key(), &mut self.0[parent]);
        let (id, step) = match step {
            Wild::Exactly(level) if let Some(&id) = node.children.get(level) => return id,
            Wild::Exactly(level) => {
                let level = Arc::from(level);
                node.children.insert(Arc::clone(&level), fresh);
                (fresh, Wild::Exactly(level))
            }
            Wild::One => (*node.wild[0].get_or_insert(fresh), Wild::One),
            Wild::Any => (*node.wild[1].get_or_insert(fresh), Wild::Any),
        };
        if id == fresh { self.0.insert(Node { from: Some((parent, step)), ..Node::default() }) } else { id }
    }

    /// The subscriptions whose levels match, and those with character wildcards whose stems do.
    pub fn candidates(&self, topic: &str) -> (Vec<SubscriptionId>, Vec<SubscriptionId>) {
        let (mut reached, mut next) = (vec![ROOT], Vec::new());
        self.add_empty_matches(&mut reached);
        for level in topic.split('/') {
            for (id, node) in reached.drain(..).map(|id| (id, &self.0[id])) {
                let ways = [node.children.get(level).copied(), node.wild[0], node.is_any().then_some(id)];
                next.extend(ways.into_iter().flatten());
            }
            self.add_empty_matches(&mut next);
            std::mem::swap(&mut reached, &mut next);
        }
        let matching = reached.iter().flat_map(|&id| &self.0[id].subscriptions);
        let stemming = self.along(topic.split('/')).flat_map(|node| &node.stemming);
        (matching.copied().collect(), stemming.copied().collect())
    }

    /// `#` may match no level at all.
    fn add_empty_matches(&self, reached: &mut Vec<NodeId>) {
        let (mut index, before) = (0, reached.len());
        reached.sort_unstable();
        while let Some(&id) = reached.get(index) {
            let any = self.0[id].wild[1].filter(|any| reached[..before].binary_search(any).is_err());
            reached.extend(any);
            index += 1;
        }
        reached.sort_unstable();
        reached.dedup();
    }

    /// The topic strings that match, among the nodes that `is_wanted` accepts, in order.
    pub fn matching(&self, pattern: &Pattern, is_wanted: impl Fn(&Node) -> bool) -> Vec<String> {
        let stem = pattern.stem();
        let Some(top) = self.along(stem.iter().map(String::as_str)).nth(stem.len()) else {
            return Vec::new();
        };
        let (mut topic, mut found) = (stem.join("/"), Vec::new());
        // Each with the length of its parent's string, and what it adds to that.
        let mut unvisited = vec![(top, topic.len(), ["", ""])];
        while let Some((node, length, step)) = unvisited.pop() {
            topic.truncate(length);
            topic.extend(step);
            if node.from.is_some() && is_wanted(node) && pattern.matches(&topic) {
                found.push(topic.clone());
            }
            let (separator, children) = (if node.from.is_some() { "/" } else { "" }, node.children.iter());
            if pattern.is_wild() {
                unvisited.extend(children.map(|(level, &id)| (&self.0[id], topic.len(), [separator, level])));
            }
        }
        found.sort_unstable();
        found
    }

    pub fn change_root(&mut self, change: impl FnOnce(&mut Node)) {
        change(&mut self.0[ROOT]);
    }
}
