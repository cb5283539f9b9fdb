//! A buggy resource and its mended twin for each known kind of lifecycle bug.
//!
//! Every animal is the resource `zoo_animal`, with `id`, `name`, `note` and an attribute `x` that has
//! no description, so that nothing hints at its bug. A kind says only how it differs from a sound resource.

mod api;
pub mod family;
mod faults;
mod loud;
mod memory;
mod protocol;
mod silent;

pub use api::Api;
use planproof_fuzz::{Fuzz, Property};
use planproof_sdk::{
    Attr, Attribute, Context, Field, Framework, ListResource, ListResults, Model, Resource, ResourcePlan, Result,
    Schema, Value,
};

pub const KINDS: [&[Kind]; 5] = [loud::KINDS, silent::KINDS, faults::KINDS, protocol::KINDS, memory::KINDS];

pub struct Kind {
    pub name: &'static str,
    /// The property that shows the bug.
    pub property: Property,
    /// The steps in the shortest history that shows it.
    pub shortest: usize,
    /// Whether the fuzzer can only warn of it.
    pub may_be_intended: bool,
    /// Adds `x` to the schema, given whether this is the buggy twin.
    schema: fn(Schema, bool) -> Schema,
    /// What the API makes of an object that it is sent, given the one that it has, or null.
    server: fn(Value, &Value) -> Value,
    /// Whether the API's `x`, the second, stands for the provider's. The mended twin then keeps its own.
    stands_for: fn(&Value, &Value) -> bool,
    /// What the instance does with a plan, besides returning it.
    plan: fn(&Api, &Value),
    create: fn(&mut Call, Value) -> Result<Value>,
    read: fn(&mut Call, Value) -> Result<Option<Value>>,
    update: fn(&mut Call, Value) -> Result<Value>,
    delete: fn(&mut Call, Value) -> Result<()>,
    /// Whether the list resource finds an object, if there is a list resource.
    lists: Option<fn(&Value, bool) -> bool>,
}

const SOUND: Kind = Kind {
    name: "sound",
    property: Property::Contract,
    shortest: 1,
    may_be_intended: false,
    schema: |schema, _| schema.with("x", optional::<String>()),
    server: |object, _| object,
    stands_for: |_, _| false,
    plan: |_, _| {},
    create: |call, plan| call.create(&plan),
    read: |call, state| call.read(&state),
    update: |call, plan| call.update(&plan),
    delete: |call, state| call.api.delete(text(&state, "id")),
    lists: None,
};

/// One call to an animal, with what a sound resource would do in it.
struct Call<'a> {
    kind: &'static Kind,
    buggy: bool,
    api: &'a Api,
    cx: &'a mut Context,
}

impl Call<'_> {
    fn create(&self, plan: &Value) -> Result<Value> {
        Ok(self.store(plan, self.api.post((self.kind.server)(plan.unknown_as_null(), &Value::default()))?))
    }

    fn read(&self, state: &Value) -> Result<Option<Value>> {
        Ok(self.api.get(text(state, "id"))?.map(|answer| self.store(state, answer)))
    }

    fn update(&self, plan: &Value) -> Result<Value> {
        Ok(self
            .store(plan, self.api.put(text(plan, "id"), |stored| (self.kind.server)(plan.unknown_as_null(), stored))?))
    }

    fn store(&self, own: &Value, answer: Value) -> Value {
        let keeps_own = !self.buggy && x(own).is_wholly_known() && (self.kind.stands_for)(&x(own), &x(&answer));
        if keeps_own { with(&answer, "x", x(own)) } else { answer }
    }

    /// The second if this is the mended twin.
    fn either<T>(&self, buggy: T, mended: T) -> T {
        if self.buggy { buggy } else { mended }
    }
}

fn optional<T: Field>() -> Attribute {
    Attribute::of::<Attr<T>>().optional()
}

fn computed<T: Field>() -> Attribute {
    Attribute::of::<Attr<T>>().computed()
}

pub fn text<'a>(object: &'a Value, name: &str) -> &'a str {
    object.get(name).and_then(Value::as_str).unwrap_or_default()
}

fn x(object: &Value) -> Value {
    object.get("x").cloned().unwrap_or_default()
}

fn with(object: &Value, name: &str, value: impl Into<Value>) -> Value {
    object.replaced(&[name.into()], value.into())
}

fn without(object: &Value, name: &str) -> Value {
    with(object, name, Value::null(object.get(name).unwrap().ty().clone()))
}

/// The object with the API's default in place of a null `x`.
fn defaulting(object: Value, default: impl Into<Value>) -> Value {
    if x(&object).is_null() { with(&object, "x", default) } else { object }
}

pub fn kinds() -> impl Iterator<Item = &'static Kind> {
    KINDS.into_iter().flatten()
}

/// The SDK keeps one schema for each Rust type, so each twin of each kind is a type.
struct Animal<const KIND: usize, const BUGGY: bool>(Value);

impl<const KIND: usize, const BUGGY: bool> Animal<KIND, BUGGY> {
    fn kind() -> &'static Kind {
        kinds().nth(KIND).unwrap()
    }

    fn call<'a>(api: &'a Api, cx: &'a mut Context) -> Call<'a> {
        Call { kind: Self::kind(), buggy: BUGGY, api, cx }
    }

    fn provider(api: Api) -> Framework {
        let provider = Framework::with_client(api.connect()).resource::<Self>("zoo_animal");
        if Self::kind().lists.is_some() {
            provider.list_resource::<Search<KIND, BUGGY>>("zoo_animal")
        } else {
            provider
        }
        .build()
    }
}

impl<const KIND: usize, const BUGGY: bool> Model for Animal<KIND, BUGGY> {
    fn schema() -> Schema {
        let common = Schema::new()
            .with("id", computed::<String>().use_state_for_unknown())
            .with("name", Attribute::of::<Attr<String>>().required())
            .with("note", optional::<String>());
        (Self::kind().schema)(common, BUGGY)
    }

    fn from_object(object: &Value) -> Result<Self> {
        Ok(Self(object.clone()))
    }

    fn to_object(&self) -> Value {
        self.0.clone()
    }
}

impl<const KIND: usize, const BUGGY: bool> Resource for Animal<KIND, BUGGY> {
    type Client = Api;

    async fn create(self, api: &Api, cx: &mut Context) -> Result<Self> {
        (Self::kind().create)(&mut Self::call(api, cx), self.0).map(Self)
    }

    async fn read(self, api: &Api, cx: &mut Context) -> Result<Option<Self>> {
        Ok((Self::kind().read)(&mut Self::call(api, cx), self.0)?.map(Self))
    }

    async fn update(self, _: Self, api: &Api, cx: &mut Context) -> Result<Self> {
        (Self::kind().update)(&mut Self::call(api, cx), self.0).map(Self)
    }

    async fn delete(self, api: &Api, cx: &mut Context) -> Result<()> {
        (Self::kind().delete)(&mut Self::call(api, cx), self.0)
    }

    async fn modify_plan(plan: &mut ResourcePlan, api: Option<&Api>, _: &mut Context) -> Result<()> {
        api.into_iter().for_each(|api| (Self::kind().plan)(api, plan.planned.value()));
        Ok(())
    }
}

/// An object to hand to `Context::save`.
fn saved(object: &Value) -> impl Model {
    Animal::<0, false>(object.clone())
}

#[derive(Model)]
struct Search<const KIND: usize, const BUGGY: bool> {}

impl<const KIND: usize, const BUGGY: bool> ListResource for Search<KIND, BUGGY> {
    type Resource = Animal<KIND, BUGGY>;

    async fn list(self, results: &mut ListResults<'_, Self::Resource>, api: &Api, _: &mut Context) -> Result<()> {
        let lists = Self::Resource::kind().lists.unwrap();
        for object in api.objects().into_iter().filter(|object| lists(object, BUGGY)) {
            results.push(text(&object, "name").to_owned(), &Animal(object));
        }
        Ok(())
    }
}

/// One twin of the kind with this name.
pub fn provider(name: &str, buggy: bool) -> fn(Api) -> Framework {
    macro_rules! twins {
        ($($kind:literal)*) => { [$([Animal::<$kind, false>::provider as fn(Api) -> Framework, Animal::<$kind, true>::provider]),*] };
    }
    let twins =
        twins!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32 33 34 35 36 37);
    twins[kinds().position(|kind| kind.name == name).unwrap()][usize::from(buggy)]
}

/// The fuzzer, set up for one twin with the generic hooks and nothing else.
pub fn fuzz(name: &str, buggy: bool) -> Fuzz {
    let provider = provider(name, buggy);
    let world = move || {
        let api = Api::default();
        let hooks = api.hooks();
        (move || provider(api.clone()), hooks)
    };
    Fuzz::with_api(world).jobs(1)
}
