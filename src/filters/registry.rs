//! The filters that a step can name: those that are built in, and the user's own kernels.

use std::sync::Arc;

use super::user::UserKernel;
use super::{Filter, Param, Values, all, unknown};

#[derive(Clone, Debug, PartialEq)]
pub enum AnyFilter {
    BuiltIn(&'static Filter),
    /// A version of a user's kernel lasts for as long as a step, perhaps one in the history, refers to it.
    User(Arc<UserKernel>),
}

impl From<&'static Filter> for AnyFilter {
    fn from(filter: &'static Filter) -> Self {
        Self::BuiltIn(filter)
    }
}

impl From<Arc<UserKernel>> for AnyFilter {
    fn from(kernel: Arc<UserKernel>) -> Self {
        Self::User(kernel)
    }
}

impl AnyFilter {
    pub fn built_in(&self) -> Option<&'static Filter> {
        if let Self::BuiltIn(filter) = self { Some(filter) } else { None }
    }

    pub fn user(&self) -> Option<&Arc<UserKernel>> {
        if let Self::User(kernel) = self { Some(kernel) } else { None }
    }

    pub fn name(&self) -> &str {
        match self {
            Self::BuiltIn(filter) => filter.name,
            Self::User(kernel) => &kernel.name,
        }
    }

    pub fn title(&self) -> &str {
        match self {
            Self::BuiltIn(filter) => filter.title,
            Self::User(kernel) => &kernel.title,
        }
    }

    pub fn help(&self) -> &str {
        match self {
            Self::BuiltIn(filter) => filter.help,
            Self::User(kernel) => &kernel.help,
        }
    }

    pub fn params(&self) -> &[Param] {
        match self {
            Self::BuiltIn(filter) => filter.params,
            Self::User(kernel) => &kernel.params,
        }
    }

    pub fn defaults(&self) -> Values {
        match self {
            Self::BuiltIn(filter) => Values::defaults(filter.params),
            Self::User(kernel) => Values::shared_defaults(kernel.params.clone()),
        }
    }
}

/// The default one has only the built-in filters.
#[derive(Clone, Default, PartialEq)]
pub struct Registry {
    /// The newest version of each, by name.
    user_kernels: Vec<Arc<UserKernel>>,
    /// The hashes of sources that may not run until the user says so.
    stopped: Vec<String>,
}

impl Registry {
    /// A user's kernel hides a built-in filter of the same name, because a later release may add a filter with a name
    /// that the user has taken.
    pub fn listed(&self) -> Vec<AnyFilter> {
        let built_in = all().into_iter().filter(|filter| self.user_kernel(filter.name).is_none());
        built_in.map(AnyFilter::from).chain(self.user_kernels.iter().cloned().map(AnyFilter::from)).collect()
    }

    pub fn find(&self, name: &str) -> Result<AnyFilter, String> {
        let listed = self.listed();
        let found = listed.iter().find(|filter| filter.name() == name);
        found.cloned().ok_or_else(|| unknown("filter", name, listed.iter().map(AnyFilter::name)))
    }

    pub fn user_kernels(&self) -> &[Arc<UserKernel>] {
        &self.user_kernels
    }

    pub fn user_kernel(&self, name: &str) -> Option<&Arc<UserKernel>> {
        self.user_kernels.iter().find(|kernel| kernel.name == name)
    }

    /// It takes the place of any kernel with its file or its name.
    pub fn install(&mut self, kernel: Arc<UserKernel>) {
        self.user_kernels.retain(|other| other.file() != kernel.file() && other.name != kernel.name);
        self.user_kernels.push(kernel);
        self.user_kernels.sort_by(|a, b| a.name.cmp(&b.name));
    }

    pub fn is_stopped(&self, hash: &str) -> bool {
        self.stopped.iter().any(|stopped| stopped == hash)
    }

    pub fn set_stopped(&mut self, hash: &str, is_stopped: bool) {
        self.stopped.retain(|other| other != hash);
        if is_stopped {
            self.stopped.push(hash.to_owned());
        }
    }
}
