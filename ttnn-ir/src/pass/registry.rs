//! Passes by name.

use std::fmt;
use std::sync::Arc;

use super::{Pass, PassOptions};
use crate::diagnostic::suggestion;
use crate::{Context, Diagnostic, Operation, bail};

type Make = dyn Fn(&PassOptions) -> Result<Box<dyn Pass>, Diagnostic> + Send + Sync;

/// The name of a pass, its options, and how to make it.
#[derive(Clone)]
#[doc(alias = "PassRegistration")]
pub struct PassInfo {
    name: String,
    summary: String,
    options: Vec<(&'static str, &'static str)>,
    make: Arc<Make>,
}

impl PassInfo {
    /// A pass that `make` builds from its options. Declare each of those with [`option`](Self::option).
    pub fn new<P: Pass + 'static>(
        name: &str,
        summary: &str,
        make: impl Fn(&PassOptions) -> Result<P, Diagnostic> + Send + Sync + 'static,
    ) -> Self {
        let boxed = move |options: &PassOptions| Ok(Box::new(make(options)?) as Box<dyn Pass>);
        Self { name: name.to_owned(), summary: summary.to_owned(), options: Vec::new(), make: Arc::new(boxed) }
    }

    /// A pass with no options, under its own name.
    pub fn of(pass: impl Pass + Clone + Send + Sync + 'static, summary: &str) -> Self {
        let name = pass.name().to_owned();
        Self::new(&name, summary, move |_| Ok(pass.clone()))
    }

    /// A pass that is just a function of the op that it runs on.
    pub fn function(
        name: &'static str,
        summary: &str,
        run: fn(&mut Context, Operation) -> Result<(), Diagnostic>,
    ) -> Self {
        Self::of(FunctionPass { name, run }, summary)
    }

    /// Declares an option. One that was not declared is refused.
    #[must_use]
    pub fn option(mut self, name: &'static str, help: &'static str) -> Self {
        self.options.push((name, help));
        self
    }

    /// Its name, which is its flag too.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What it does, in a line.
    pub fn summary(&self) -> &str {
        &self.summary
    }

    /// The name and the help of each option.
    pub fn options(&self) -> &[(&'static str, &'static str)] {
        &self.options
    }

    /// The pass with `options`, which are written as for [`PassOptions`].
    ///
    /// # Errors
    /// If an option is unknown or wrong.
    pub fn create(&self, options: &str) -> Result<Box<dyn Pass>, Diagnostic> {
        let outcome = PassOptions::parse(options).and_then(|options| {
            self.check_names(&options)?;
            (self.make)(&options)
        });
        outcome.map_err(|error| {
            let message = format!("in the options of the pass '{}': {}", self.name, error.message());
            error.notes().iter().cloned().fold(Diagnostic::error(message), Diagnostic::with_note)
        })
    }

    fn check_names(&self, options: &PassOptions) -> Result<(), Diagnostic> {
        let known: Vec<&str> = self.options.iter().map(|&(name, _)| name).collect();
        let Some(unknown) = options.names().find(|name| !known.contains(name)) else { return Ok(()) };
        match suggestion(unknown, known.iter().copied()) {
            nearest if !nearest.is_empty() => bail!("there is no '{unknown}'{nearest}"),
            _ if known.is_empty() => bail!("there is no '{unknown}', since it takes none"),
            _ => bail!("there is no '{unknown}'; it takes {}", known.join(", ")),
        }
    }
}

impl fmt::Debug for PassInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PassInfo").field("name", &self.name).finish_non_exhaustive()
    }
}

#[derive(Clone)]
struct FunctionPass {
    name: &'static str,
    run: fn(&mut Context, Operation) -> Result<(), Diagnostic>,
}

impl Pass for FunctionPass {
    fn name(&self) -> &str {
        self.name
    }

    fn run(&self, ctx: &mut Context, root: Operation) -> Result<(), Diagnostic> {
        (self.run)(ctx, root)
    }
}

impl Context {
    /// Makes a pass known, in the place of any other of its name. A dialect does this in its `on_register`.
    pub fn register_pass(&mut self, pass: PassInfo) {
        match self.passes.binary_search_by(|known| known.name.cmp(&pass.name)) {
            Ok(position) => self.passes[position] = pass,
            Err(position) => self.passes.insert(position, pass),
        }
    }

    /// The registered passes, sorted by name.
    pub fn passes(&self) -> &[PassInfo] {
        &self.passes
    }

    /// The pass called `name`.
    ///
    /// # Errors
    /// If there is none. The message suggests the nearest name.
    pub fn pass(&self, name: &str) -> Result<&PassInfo, Diagnostic> {
        match self.passes.iter().find(|pass| pass.name == name) {
            Some(pass) => Ok(pass),
            None => bail!("there is no pass '{name}'{}", suggestion(name, self.passes.iter().map(PassInfo::name))),
        }
    }
}
