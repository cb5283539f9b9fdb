use planproof::{Harness, Import, Match, Step};
use planproof_sdk::{Attr, Context, Deferred, Error, Framework, Model, Resource, ResourcePlan, Result, Set};

use crate::echo::{r, with_later};

/// A resource that does what its attribute `then` says.
#[derive(Model)]
#[model(customize = |schema| schema.identity::<Identity>())]
struct Scripted {
    #[attr(computed, use_state_for_unknown)]
    id: Attr<String>,
    then: Option<String>,
    size: Option<i64>,
    #[attr(write_only)]
    password: Option<String>,
    /// What the last create or update saw.
    #[attr(computed)]
    seen: Attr<String>,
}

#[derive(Model)]
struct Identity {
    id: String,
    account: Option<String>,
}

#[derive(Model)]
struct Settings {
    account: Option<String>,
}

impl Scripted {
    fn write(mut self, account: &str, cx: &mut Context) -> Result<Self> {
        let writes = cx.private::<u32>("writes")?.unwrap_or(0) + 1;
        cx.set_private("writes", &writes)?;
        self.id = "one".into();
        self.seen = format!("write {writes}, password of {}", self.password.as_deref().map_or(0, str::len)).into();
        let id = if self.then.as_deref() == Some("change identity") { "two" } else { "one" };
        if self.then.as_deref() != Some("forget identity") {
            cx.set_identity(&Identity { id: id.into(), account: Some(account.into()) });
        }
        match self.then.as_deref() {
            Some("save and fail") => cx.save(&self),
            Some("fail") => {}
            _ => return Ok(self),
        }
        Err(std::io::Error::other("the API is down").into())
    }
}

impl Resource for Scripted {
    type Client = String;

    async fn create(self, account: &String, cx: &mut Context) -> Result<Self> {
        self.write(account, cx)
    }

    async fn read(self, account: &String, cx: &mut Context) -> Result<Option<Self>> {
        cx.set_identity(&Identity { id: self.id.get()?.clone(), account: Some(account.clone()) });
        Ok(Some(self).filter(|this| this.then.as_deref() != Some("vanish")))
    }

    async fn update(self, _: Self, account: &String, cx: &mut Context) -> Result<Self> {
        self.write(account, cx)
    }

    async fn delete(self, _: &String, _: &mut Context) -> Result<()> {
        if self.then.as_deref() == Some("refuse to go") { Err(Error::message("It is protected.")) } else { Ok(()) }
    }

    async fn modify_plan(plan: &mut ResourcePlan, _: Option<&String>, cx: &mut Context) -> Result<()> {
        if plan.is_destroy() {
            cx.warn("It will be gone", "");
        }
        match plan.planned.get::<String>("then")?.as_deref() {
            Some("defer") => return Err(Error::defer(Deferred::AbsentPrerequisite)),
            Some("replace") => plan.require_replace("then"),
            _ => {}
        }
        Ok(())
    }
}

fn harness() -> Harness {
    Harness::new().provider("x", || {
        Framework::configured(|settings: Settings| async { Ok(settings.account.unwrap_or_else(|| "main".into())) })
            .resource::<Scripted>("x_r")
            .build()
    })
}

#[test]
fn a_failed_create_keeps_only_what_it_saved() {
    let mut tf = harness();
    tf.expect_error(r("then = \"fail\""), "Error creating x_r").expect_error("the API is down").expect_absent("x_r.a");
    tf.expect_error(r("then = \"save and fail\""), "the API is down").expect_tainted("x_r.a");
}

#[test]
fn a_failed_update_keeps_the_prior_state_or_what_it_saved() {
    let mut tf = harness();
    tf.apply(r("size = 1"));
    tf.expect_error(r("size = 2\nthen = \"fail\""), "Error updating x_r").expect_value("x_r.a.size", 1);
    tf.expect_error(r("size = 3\nthen = \"save and fail\""), "Error updating x_r").expect_value("x_r.a.size", 3);
}

#[test]
fn a_failed_delete_keeps_the_object() {
    let mut tf = harness();
    tf.apply(r("then = \"refuse to go\""));
    tf.try_destroy().expect_err("it is protected").expect_error("Error deleting x_r").expect_exists("x_r.a");
    tf.apply(r(""));
    tf.destroy().expect_warning("It will be gone").expect_absent("x_r.a");
}

#[test]
fn read_can_remove_the_object() {
    let mut tf = harness();
    tf.apply(Step::hcl(r("then = \"vanish\"")).expect_non_empty_plan());
    tf.refresh().expect_absent("x_r.a");
}

#[test]
fn private_state_is_kept_and_write_only_values_are_not() {
    let mut tf = harness();
    tf.apply(r("password = \"abc\"")).expect_value("x_r.a.seen", "write 1, password of 3");
    tf.apply(r("size = 1\npassword = \"abcd\""))
        .expect_value("x_r.a.seen", "write 2, password of 4")
        .expect_value("x_r.a.password", Match::null());
}

#[test]
fn modify_plan_can_replace_and_defer() {
    let mut tf = harness();
    tf.apply(r(""));
    tf.plan(r("then = \"replace\"")).expect_replace_paths("x_r.a", ["then"]);
    tf.expect_error(r("then = \"defer\""), "Invalid Deferred Response");
    harness().allow_deferral(true).plan(r("then = \"defer\"")).expect_deferred("x_r.a");
}

#[test]
fn an_identity_must_be_set_and_must_not_change() {
    harness().expect_error(r("then = \"forget identity\""), "Missing Resource Identity After Create");
    let mut tf = harness().check_identity(false).destroy_on_drop(false);
    tf.apply(r("")).expect_identity("x_r.a", Match::object([("id", "one"), ("account", "main")]));
    tf.try_plan(r("") + "provider \"x\" { account = \"other\" }")
        .expect_err("it moved")
        .expect_error("During the read operation");
    tf.expect_error(r("then = \"change identity\""), "During the update operation, the identity changed");
}

#[test]
fn import_passes_an_id_or_an_identity_through() {
    let mut tf = harness();
    tf.apply(r(""));
    tf.verify_import(Import::of("x_r.a").ignore("seen"));
    tf.verify_import(Import::of("x_r.a").ignore("seen").by_identity());
    let partial = r("") + "import {\nto = x_r.a\nidentity = { id = \"one\" }\n}";
    harness().apply(partial).expect_identity("x_r.a", Match::object([("id", "one"), ("account", "main")]));
}

#[test]
fn a_resource_without_an_id_cannot_be_imported() {
    #[derive(Model)]
    struct Anonymous;
    let failure = crate::echo::harness::<Anonymous>().try_import(r(""), "x_r.a", "one").expect_err("it has no id");
    failure.expect_error("Resource Import Not Implemented");
}

#[test]
fn an_unknown_provider_configuration_defers_or_plans_without_a_client() {
    let config = with_later("other", "") + "provider \"x\" { account = terraform_data.later.output }";
    harness().allow_deferral(true).plan(&config).expect_deferred("x_r.a");
    let outcome = harness().plan(&config).expect_create("x_r.a").apply();
    outcome.expect_identity("x_r.a", Match::object([("id", "one"), ("account", "other")]));
}

#[test]
fn a_returned_set_with_equal_elements_is_an_error_that_keeps_the_object() {
    #[derive(Model)]
    struct Shouting {
        words: Option<Set<String>>,
    }
    impl Resource for Shouting {
        type Client = ();

        async fn create(self, _: &(), _: &mut Context) -> Result<Self> {
            Ok(Self { words: self.words.map(|words| words.iter().map(|word| word.to_uppercase()).collect()) })
        }

        async fn read(self, _: &(), _: &mut Context) -> Result<Option<Self>> {
            Ok(Some(self))
        }

        async fn update(self, _: Self, _: &(), cx: &mut Context) -> Result<Self> {
            self.create(&(), cx).await
        }

        async fn delete(self, _: &(), _: &mut Context) -> Result<()> {
            Ok(())
        }
    }
    planproof::Harness::new()
        .provider("x", || Framework::with_client(()).resource::<Shouting>("x_r").build())
        .expect_error(crate::echo::r(r#"words = ["a", "A"]"#), "Duplicate Set Element")
        .expect_tainted("x_r.a")
        .expect_value("x_r.a.words", ["A"]);
}

#[test]
fn a_composite_id_is_split_by_its_format() {
    #[derive(Model)]
    #[model(import_id = "zones/{zone}:{port}/{name}")]
    struct Record {
        #[attr(computed)]
        id: Attr<String>,
        zone: String,
        port: u16,
        name: String,
    }
    let config = crate::echo::r("zone = \"eu\"\nport = 53\nname = \"a/b\"");
    let import = |id| crate::echo::harness::<Record>().try_import(&config, "x_r.a", id);
    let imported = import("zones/eu:53/a/b").expect("it fits");
    imported.expect_value("x_r.a.zone", "eu").expect_value("x_r.a.port", 53).expect_value("x_r.a.name", "a/b");
    imported.expect_value("x_r.a.id", "zones/eu:53/a/b");
    for id in ["eu:53/a", "zones/eu/a", "zones/:53/a", "zones/eu:53/", "zones/eu:dns/a"] {
        import(id).expect_err(id).expect_error("must have the form zones/ZONE:PORT/NAME");
    }
}

#[test]
fn empty_and_null_can_mean_the_same() {
    #[derive(Model)]
    struct Note {
        #[attr(empty_is_null)]
        text: Option<String>,
        #[attr(empty_is_null)]
        tags: Option<Vec<String>>,
    }
    /// Its API answers with an empty text for none, and no tags for empty ones.
    impl Resource for Note {
        type Client = ();

        async fn create(self, _: &(), _: &mut Context) -> Result<Self> {
            Ok(Self { text: Some(self.text.unwrap_or_default()), tags: self.tags.filter(|tags| !tags.is_empty()) })
        }

        async fn read(self, _: &(), cx: &mut Context) -> Result<Option<Self>> {
            self.create(&(), cx).await.map(Some)
        }

        async fn update(self, _: Self, _: &(), cx: &mut Context) -> Result<Self> {
            self.create(&(), cx).await
        }

        async fn delete(self, _: &(), _: &mut Context) -> Result<()> {
            Ok(())
        }
    }
    let mut tf = planproof::Harness::new().provider("x", || Framework::with_client(()).resource::<Note>("x_r").build());
    tf.apply(crate::echo::r("tags = []")).expect_value("x_r.a.text", planproof::Match::null());
    tf.apply(crate::echo::r("text = \"a\"\ntags = [\"b\"]")).expect_value("x_r.a.tags", ["b"]);
    tf.apply(crate::echo::r("text = \"\"")).expect_value("x_r.a.text", "");
}
