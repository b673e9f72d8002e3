//! The files under `src` import each other in no circle, and only down the layers.
//!
//! A file imports another if a `use` or a path in it names an item that the other defines,
//! whatever re-exports lie between. Code for tests only is left out.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::fs;
use std::path::Path;

use proc_macro2::{TokenStream, TokenTree};
use syn::punctuated::Punctuated;
use syn::visit::{self, Visit};
use syn::{Attribute, Meta, Token, UseTree, Visibility};

/// From the top down.
const LAYERS: &[&str] = &[
    "jni",
    "launch",
    "window",
    "collective",
    "endpoint",
    "cluster",
    "transport",
    "datatype",
    "job",
    "observe",
    "sysv",
    "os",
    "protocol",
];

/// The segments of a path.
type Name = Vec<String>;
/// For each file, the files that it imports, each with one path that does so.
type Imports = BTreeMap<String, BTreeMap<String, String>>;

#[derive(Default)]
struct Module {
    file: String,
    /// What `use` items bring in, by the name that it gets here.
    aliases: BTreeMap<String, Name>,
    /// Every path in the code, but for those that only re-export.
    paths: BTreeSet<Name>,
}

struct Crate<'a> {
    read: &'a dyn Fn(&str) -> Option<String>,
    modules: BTreeMap<Name, Module>,
    /// The module that is being visited.
    current: Name,
}

impl Crate<'_> {
    fn module(&mut self) -> &mut Module {
        self.modules.entry(self.current.clone()).or_default()
    }

    fn load(&mut self, files: &[String]) {
        let found = (files.iter()).find_map(|file| Some((file, (self.read)(file)?)));
        let (file, text) = found.unwrap_or_else(|| panic!("found none of {files:?}"));
        let syntax = syn::parse_file(&text).unwrap_or_else(|error| panic!("{file}: {error}"));
        self.module().file = file.clone();
        if !is_for_tests(&syntax.attrs) {
            self.visit_file(&syntax);
        }
    }

    fn add_use(&mut self, mut path: Name, tree: &UseTree, is_re_export: bool) {
        let (last, alias) = match tree {
            UseTree::Path(it) => {
                path.push(it.ident.to_string());
                return self.add_use(path, &it.tree, is_re_export);
            }
            UseTree::Group(group) => {
                for tree in &group.items {
                    self.add_use(path.clone(), tree, is_re_export);
                }
                return;
            }
            // Its names cannot be followed, so even a re-export counts as an import.
            UseTree::Glob(_) => {
                path.push("*".into());
                self.module().paths.insert(path);
                return;
            }
            UseTree::Name(it) => (it.ident.to_string(), None),
            UseTree::Rename(it) => (it.ident.to_string(), Some(it.rename.to_string())),
        };
        path.extend(Some(last).filter(|it| it != "self"));
        let alias = alias.unwrap_or_else(|| path[path.len() - 1].clone());
        if !is_re_export {
            self.module().paths.insert(path.clone());
        }
        // `use name;` re-exports a macro, or brings in another crate.
        if path.len() > 1 {
            self.module().aliases.insert(alias, path);
        }
    }

    /// The module that defines what `path` names in module `from`. None for a local variable, a
    /// module, or an item of another crate.
    fn resolve(&self, from: &[String], path: &[String]) -> Option<Name> {
        let mut here = from.to_vec();
        for (index, segment) in path.iter().enumerate() {
            let (child, rest) = (
                [&here[..], &path[index..=index]].concat(),
                &path[index + 1..],
            );
            let alias = self.modules[&here].aliases.get(segment);
            match (segment.as_str(), alias) {
                ("crate", _) => here.clear(),
                ("super", _) => here.truncate(here.len() - 1),
                ("self", _) => {}
                // A module may have the name of a function that is re-exported from it.
                _ if self.modules.contains_key(&child) && (alias.is_none() || !rest.is_empty()) => {
                    here = child;
                }
                (_, Some(alias)) if alias[0] == *segment && !self.modules.contains_key(&child) => {
                    return None;
                }
                (_, Some(alias)) => return self.resolve(&here, &[alias, rest].concat()),
                (_, None) => return (index > 0).then_some(here),
            }
        }
        None
    }
}

impl Visit<'_> for Crate<'_> {
    fn visit_item(&mut self, item: &syn::Item) {
        use syn::Item::*;
        let attributes = match item {
            Const(it) => &it.attrs[..],
            Enum(it) => &it.attrs,
            Fn(it) => &it.attrs,
            Impl(it) => &it.attrs,
            Macro(it) => &it.attrs,
            Mod(it) => &it.attrs,
            Static(it) => &it.attrs,
            Struct(it) => &it.attrs,
            Trait(it) => &it.attrs,
            Type(it) => &it.attrs,
            Use(it) => &it.attrs,
            _ => &[],
        };
        if !is_for_tests(attributes) {
            visit::visit_item(self, item);
        }
    }

    fn visit_impl_item_fn(&mut self, method: &syn::ImplItemFn) {
        if !is_for_tests(&method.attrs) {
            visit::visit_impl_item_fn(self, method);
        }
    }

    fn visit_item_mod(&mut self, item: &syn::ItemMod) {
        let file = self.module().file.clone();
        self.current.push(item.ident.to_string());
        if item.content.is_some() {
            self.module().file = file;
            visit::visit_item_mod(self, item);
        } else {
            // A file that is no `mod.rs` has its modules in a folder, unless they give a path.
            let folder = &file[..file.rfind('/').map_or(0, |slash| slash + 1)];
            let stem = match file.strip_suffix(".rs") {
                Some(own) if !own.ends_with("mod") && own != "lib" => {
                    format!("{own}/{}", item.ident)
                }
                _ => format!("{folder}{}", item.ident),
            };
            match path_of(item) {
                Some(path) => self.load(&[format!("{folder}{path}")]),
                None => self.load(&[format!("{stem}.rs"), format!("{stem}/mod.rs")]),
            }
        }
        self.current.pop();
    }

    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        let is_re_export = !matches!(item.vis, Visibility::Inherited);
        self.add_use(Name::new(), &item.tree, is_re_export);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        if path.leading_colon.is_none() {
            let name = path.segments.iter().map(|it| it.ident.to_string());
            self.module().paths.insert(name.collect());
        }
        visit::visit_path(self, path);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.visit_path(&call.path);
        add_paths(call.tokens.clone(), &mut self.module().paths);
    }
}

/// Finds the paths among a macro's tokens, which `syn` does not parse.
fn add_paths(tokens: TokenStream, paths: &mut BTreeSet<Name>) {
    let (mut path, mut colons) = (Name::new(), 0);
    for token in tokens {
        if matches!(&token, TokenTree::Punct(it) if it.as_char() == ':') {
            colons += 1;
            continue;
        }
        if colons != 2 || !matches!(token, TokenTree::Ident(_)) {
            paths.insert(std::mem::take(&mut path));
        }
        colons = 0;
        match token {
            TokenTree::Ident(it) => path.push(it.to_string()),
            TokenTree::Group(it) => add_paths(it.stream(), paths),
            _ => {}
        }
    }
    paths.insert(path);
}

fn path_of(item: &syn::ItemMod) -> Option<String> {
    let attribute = item.attrs.iter().find(|it| it.path().is_ident("path"))?;
    match &attribute.meta.require_name_value().ok()?.value {
        syn::Expr::Lit(syn::ExprLit {
            lit: syn::Lit::Str(path),
            ..
        }) => Some(path.value()),
        _ => None,
    }
}

fn is_for_tests(attributes: &[Attribute]) -> bool {
    fn needs_test(meta: &Meta) -> bool {
        match meta {
            Meta::List(list) if list.path.is_ident("cfg") || list.path.is_ident("all") => {
                let parts = list.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated);
                parts.is_ok_and(|parts| parts.iter().any(needs_test))
            }
            _ => meta.path().is_ident("test"),
        }
    }
    attributes.iter().any(|it| needs_test(&it.meta))
}

/// `read` gives a file's text by its path below `src`.
fn imports(read: &dyn Fn(&str) -> Option<String>) -> Imports {
    let mut source = Crate {
        read,
        modules: BTreeMap::new(),
        current: Name::new(),
    };
    source.load(&["lib.rs".into()]);
    let mut imports = Imports::new();
    for (name, module) in &source.modules {
        let targets = imports.entry(module.file.clone()).or_default();
        for path in &module.paths {
            if let Some(target) = source.resolve(name, path) {
                let file = source.modules[&target].file.clone();
                targets.entry(file).or_insert_with(|| path.join("::"));
            }
        }
        targets.remove(&module.file);
    }
    imports
}

/// The files on a shortest way from `start` back to it.
fn circle_through<'a>(imports: &'a Imports, start: &'a str) -> Option<Vec<&'a str>> {
    let (mut ways, mut seen) = (VecDeque::from([vec![start]]), BTreeSet::new());
    while let Some(way) = ways.pop_front() {
        for next in imports[way[way.len() - 1]].keys() {
            if next == start {
                return Some(way);
            }
            if seen.insert(next) {
                ways.push_back([&way[..], &[next]].concat());
            }
        }
    }
    None
}

fn circles(imports: &Imports) -> BTreeSet<String> {
    let describe = |mut files: Vec<&str>| {
        let first = (0..files.len()).min_by_key(|it| files[*it]).unwrap();
        files.rotate_left(first);
        let steps = (files.iter().zip(files.iter().cycle().skip(1)))
            .map(|(from, to)| format!("{from} ({}) -> ", imports[*from][*to]));
        steps.collect::<String>() + files[0]
    };
    let found = imports.keys().filter_map(|it| circle_through(imports, it));
    found.map(describe).collect()
}

fn upward(imports: &Imports) -> BTreeSet<String> {
    let depth = |file: &str| {
        let top = file.split(['/', '.']).next().unwrap();
        let depth = LAYERS.iter().position(|layer| *layer == top);
        assert!(depth.is_some() || top == "lib", "{file} is in no layer");
        depth
    };
    let mut found = BTreeSet::new();
    for (from, targets) in imports {
        let own = depth(from);
        for (to, path) in targets.iter().filter(|(to, _)| depth(to) < own) {
            found.insert(format!("{from} ({path}) -> {to}"));
        }
    }
    found
}

fn own_imports() -> Imports {
    let src = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    imports(&|file| fs::read_to_string(src.join(file)).ok())
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let found = circles(&own_imports());
    assert!(found.is_empty(), "import circles: {found:#?}");
}

#[test]
fn imports_point_down_the_layers() {
    let found = upward(&own_imports());
    assert!(found.is_empty(), "imports that point up: {found:#?}");
}

#[test]
fn imports_are_followed_through_re_exports_and_macros_but_not_into_tests() {
    let files = BTreeMap::from([
        ("lib.rs", "mod job; mod os;"),
        (
            "job/mod.rs",
            "mod a; mod b; #[cfg(test)] mod tests; pub use a::A; pub use b::b; pub struct Error;",
        ),
        ("job/a.rs", "use super::{Error, b}; pub struct A;"),
        (
            "job/b.rs",
            "use crate::job; pub fn b() { assert!(job::A::new()); crate::os::now(); }",
        ),
        (
            "os.rs",
            "pub fn now() -> crate::job::Error {} #[cfg(all(test, loom))] use crate::job::A;",
        ),
    ]);
    let imports = imports(&|file| files.get(file).map(|text| text.to_string()));
    assert_eq!(
        Vec::from_iter(circles(&imports)),
        ["job/a.rs (super::b) -> job/b.rs (job::A::new) -> job/a.rs"]
    );
    assert_eq!(
        Vec::from_iter(upward(&imports)),
        ["os.rs (crate::job::Error) -> job/mod.rs"]
    );
}
