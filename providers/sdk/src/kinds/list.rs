//! List resources.

use std::marker::PhantomData;
use std::ops::ControlFlow;

use planproof_model::Value;
use planproof_model::provider::{ListRequest, ListResult};

use super::{AnyClient, Call, typed};
use crate::framework::Definition;
use crate::{Context, Error, Field, Model, Resource, Result};

/// A search for the existing objects of one managed resource. The model is the search's `config` block.
///
/// It is served under the name of that resource, which must have an identity.
pub trait ListResource: Model {
    /// The resource that it finds.
    type Resource: Resource;

    /// Pushes what it finds to `results`, until there is no more or they are full.
    fn list(
        self,
        results: &mut ListResults<'_, Self::Resource>,
        client: &<Self::Resource as Resource>::Client,
        cx: &mut Context,
    ) -> impl Future<Output = Result<()>> + Send;
}

/// Where a [`ListResource`] sends the objects that it finds.
pub struct ListResults<'a, R>(Listing<'a>, PhantomData<fn(R)>);

impl<R: Resource> ListResults<'_, R> {
    /// Whether more results are wanted. Any that are pushed after that are dropped.
    pub fn wants_more(&self) -> bool {
        self.0.room > 0
    }

    /// Whether whole objects are wanted. If not, only their identities need be filled in.
    pub fn wants_objects(&self) -> bool {
        self.0.request.include_resource
    }

    /// Sends an object whose identity is some of its attributes.
    pub fn push(&mut self, display_name: impl Into<String>, object: &R) {
        let object = object.to_object();
        self.0.push(display_name.into(), self.0.resource.identity_of(&object, Value::default()), &object);
    }

    /// Sends an object whose identity has a model of its own.
    pub fn push_with_identity(&mut self, display_name: impl Into<String>, identity: &impl Model, object: &R) {
        self.0.push(display_name.into(), identity.to_object(), &object.to_object());
    }
}

pub(crate) struct Listing<'a> {
    request: &'a ListRequest,
    resource: &'a Definition,
    found: &'a mut (dyn FnMut(ListResult) -> ControlFlow<()> + Send),
    room: u64,
    lacks_identity: bool,
}

impl<'a> Listing<'a> {
    pub fn new(
        request: &'a ListRequest,
        resource: &'a Definition,
        found: &'a mut (dyn FnMut(ListResult) -> ControlFlow<()> + Send),
    ) -> Self {
        Self { request, resource, found, room: request.limit, lacks_identity: false }
    }

    fn push(&mut self, display_name: String, identity: Value, object: &Value) {
        if self.room == 0 {
            return;
        }
        self.lacks_identity = crate::framework::is_blank(&identity);
        let mut result = ListResult::default().display_name(display_name).identity(identity);
        if self.request.include_resource {
            result.resource = self.resource.storable(object);
        }
        self.room = if self.lacks_identity || (self.found)(result).is_break() { 0 } else { self.room - 1 };
    }

    fn finish(self) -> Result<()> {
        if self.lacks_identity {
            Err(Error::provider_bug("Incomplete List Result", "A result has no identity."))
        } else {
            Ok(())
        }
    }
}

pub(crate) struct ListCalls {
    pub list: for<'a> fn(Listing<'a>, &'a AnyClient, &'a mut Context) -> Call<'a, ()>,
    /// The definition of the resource that it finds.
    pub resource: &'static Definition,
}

impl ListCalls {
    pub fn of<L: ListResource>(resource: &'static Definition) -> Self {
        Self {
            resource,
            list: |listing, client, cx| {
                Box::pin(async move {
                    let config = if listing.request.config.is_null() {
                        L::absent()
                    } else {
                        L::from_value(&listing.request.config)
                    };
                    let mut results = ListResults(listing, PhantomData);
                    config?.list(&mut results, typed(client), cx).await?;
                    results.0.finish()
                })
            },
        }
    }
}
