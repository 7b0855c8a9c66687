//! The MQI beyond plain puts and gets. Tests name the rules of IBM MQ's that they hold Weir to.

mod browsing;
mod calls;
mod context;
mod groups;
mod properties;
mod selectors;

use weir_client::*;

use crate::*;

fn request(options: GetOptions) -> GetRequest {
    GetRequest::new(options)
}

/// The bodies that the same get brings, until it finds nothing.
#[track_caller]
fn all(queue: &Object, options: GetOptions) -> Vec<String> {
    let next =
        || queue.get(request(options)).inspect_err(|error| assert_eq!(error.reason.0, 2033, "{error}")).ok();
    std::iter::from_fn(next).map(|got| body(&got)).collect()
}

fn warning(reason: i32) -> Option<Reason> {
    Some(Reason(reason))
}
