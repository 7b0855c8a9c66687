//! What an application has open, so that it can be opened again under the same handles.

use std::collections::BTreeMap;

use weir_types::{
    Answer, Call, Handle, MqResult, OpenOptions, PutTarget, Reason, Subscribe, SubscribeOptions, Target,
};

use crate::link::Link;

#[derive(Default)]
pub(crate) struct Handles {
    /// By the application's handle, and so in the order they were opened.
    open: BTreeMap<Handle, Open>,
    last: u32,
}

struct Open {
    recipe: Recipe,
    /// The queue manager's handle, or why it could not be opened again.
    current: MqResult<Handle>,
}

#[derive(Clone)]
enum Recipe {
    Object(Target, OpenOptions),
    /// With the application's handle for the queue that came with it.
    Subscription(Box<Subscribe>, Option<Handle>),
    /// It is opened by its subscription.
    SubscriptionQueue,
}

impl Handles {
    /// The call with the queue manager's handles in place of the application's.
    pub fn translated(&self, call: &Call) -> MqResult<Call> {
        let mut call = call.clone();
        for handle in handles_in(&mut call) {
            *handle = self
                .open
                .get(handle)
                .map_or(Err(Reason::HOBJ_ERROR.because("the handle is not open")), |open| {
                    open.current.clone()
                })?;
        }
        Ok(call)
    }

    /// Keeps what a call has opened or closed, and gives the answer the application's handles.
    pub fn note(&mut self, call: Call, answer: &mut Answer) {
        match (call, answer) {
            (Call::Open(mut target, options), Answer::Opened(opened)) => {
                // Others may have been told a dynamic queue's name.
                if let Target::Queue { name, dynamic_name, .. } = &mut target {
                    *dynamic_name = (opened.name != *name).then(|| opened.name.to_string());
                }
                self.add(&mut opened.handle, Recipe::Object(target, options));
            }
            (Call::Subscribe(mut request), Answer::Subscribed(subscribed)) => {
                let queue = subscribed
                    .queue
                    .as_mut()
                    .map(|queue| self.add(&mut queue.handle, Recipe::SubscriptionQueue));
                if request.options.contains(SubscribeOptions::DURABLE) {
                    request.options = (request.options - SubscribeOptions::ALTER) | SubscribeOptions::RESUME;
                }
                self.add(&mut subscribed.handle, Recipe::Subscription(request, queue));
            }
            (Call::Close(handle, _), _) => drop(self.open.remove(&handle)),
            _ => {}
        }
    }

    /// Returns whether it was one that could not be opened again, and so needs no close.
    pub fn forget_if_lost(&mut self, handle: Handle) -> bool {
        self.open.get(&handle).is_some_and(|open| open.current.is_err())
            && self.open.remove(&handle).is_some()
    }

    fn add(&mut self, handle: &mut Handle, recipe: Recipe) -> Handle {
        self.last += 1;
        self.open.insert(
            Handle(self.last),
            Open { recipe, current: Ok(std::mem::replace(handle, Handle(self.last))) },
        );
        *handle
    }

    /// An error means that the link has broken again, or that the old connection still holds something.
    pub fn reopen(&mut self, link: &mut Link) -> MqResult<()> {
        let recipes: Vec<_> = self.open.iter().map(|(&handle, open)| (handle, open.recipe.clone())).collect();
        for (handle, recipe) in recipes {
            let (answer, queue) = match recipe {
                Recipe::Object(target, options) => (open_again(link, target, options), None),
                Recipe::Subscription(request, queue) => (
                    self.translated(&Call::Subscribe(request)).and_then(|call| link.call(&call, None)),
                    queue,
                ),
                Recipe::SubscriptionQueue => {
                    self.set(
                        handle,
                        Err(Reason::HOBJ_ERROR.because("its subscription could not be made again")),
                    );
                    continue;
                }
            };
            match answer {
                Ok(Answer::Opened(opened)) => self.set(handle, Ok(opened.handle)),
                Ok(Answer::Subscribed(subscribed)) => {
                    self.set(handle, Ok(subscribed.handle));
                    queue
                        .zip(subscribed.queue)
                        .into_iter()
                        .for_each(|(queue, opened)| self.set(queue, Ok(opened.handle)));
                }
                Ok(_) => return Err(crate::link::out_of_step()),
                Err(error)
                    if matches!(
                        error.reason,
                        Reason::CONNECTION_BROKEN | Reason::OBJECT_IN_USE | Reason::SUBSCRIPTION_IN_USE
                    ) =>
                {
                    return Err(error);
                }
                Err(error) => self.set(handle, Err(error)),
            }
        }
        Ok(())
    }

    fn set(&mut self, handle: Handle, current: MqResult<Handle>) {
        self.open.entry(handle).and_modify(|open| open.current = current);
    }
}

/// A permanent dynamic queue is still there, and is opened by its own name.
fn open_again(link: &mut Link, mut target: Target, options: OpenOptions) -> MqResult<Answer> {
    match (link.call(&Call::Open(target.clone(), options), None), &mut target) {
        (Err(error), Target::Queue { name, dynamic_name: Some(made), .. })
            if error.reason == Reason::OBJECT_ALREADY_EXISTS =>
        {
            *name = made.parse().map_err(|_| error)?;
            link.call(&Call::Open(target, options), None)
        }
        (answer, _) => answer,
    }
}

fn handles_in(call: &mut Call) -> Vec<&mut Handle> {
    fn of(target: &mut PutTarget) -> Option<&mut Handle> {
        if let PutTarget::Handle(handle) = target { Some(handle) } else { None }
    }
    match call {
        Call::Close(handle, _)
        | Call::Get(handle, _)
        | Call::Inquire(handle, _)
        | Call::Set(handle, _)
        | Call::RequestPublications(handle) => vec![handle],
        Call::Put(target, _, request) => of(target).into_iter().chain(&mut request.context).collect(),
        Call::Distribute(targets, _, request) => {
            targets.iter_mut().filter_map(|(target, _)| of(target)).chain(&mut request.context).collect()
        }
        Call::GetAny(gets, _) => gets.iter_mut().map(|(handle, _)| handle).collect(),
        Call::Subscribe(request) => request.destination.iter_mut().collect(),
        Call::Open(..)
        | Call::Confirm
        | Call::Return(_)
        | Call::Commit
        | Call::Backout
        | Call::Flush
        | Call::AsyncStatus
        | Call::Disconnect => Vec::new(),
    }
}
