//! Checks that imports run one way. `docs/architecture.md` lists each folder's modules in order, as
//! *layers*. A module must not import any module that is listed before it.

use std::fs;
use std::path::{Path, PathBuf};

const ARCHITECTURE: &str = include_str!("../docs/architecture.md");

/// The segments of a path from the crate root, such as `["bvh", "build"]`.
type ModulePath = Vec<String>;

/// Returns each folder in the table of layers, with its modules from the top down.
fn documented_layers() -> Vec<(PathBuf, Vec<&'static str>)> {
    let (_, section) = ARCHITECTURE.split_once("## Module layers").unwrap();
    let section = section.split("\n## ").next().unwrap();
    let rows = section.lines().filter(|line| line.starts_with("| `"));
    rows.map(|row| {
        let mut code_spans = row.split('`').skip(1).step_by(2);
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join(code_spans.next().unwrap());
        (folder, code_spans.collect())
    })
    .collect()
}

/// Returns the Rust files below a folder, except unit tests, which may import anything.
fn source_files(path: &Path) -> Vec<PathBuf> {
    if let Ok(entries) = fs::read_dir(path) {
        let files = entries.flat_map(|entry| source_files(&entry.unwrap().path()));
        return files.collect();
    }
    let is_source = path.extension() == Some("rs".as_ref()) && !path.ends_with("tests.rs");
    if is_source { vec![path.into()] } else { vec![] }
}

/// Returns the module that a file or folder below `src` defines.
fn module_of(path: &Path) -> ModulePath {
    let src = path.ancestors().find(|up| up.ends_with("src")).unwrap();
    let relative = path.strip_prefix(src).unwrap().with_extension("");
    let segments = relative.iter().map(|name| name.to_str().unwrap());
    segments
        .filter(|name| !["lib", "main", "mod"].contains(name))
        .map(String::from)
        .collect()
}

/// Returns a file's code, without its comments, doc links and inline unit tests.
fn code_of(file: &Path) -> String {
    let text = fs::read_to_string(file).unwrap();
    let lines = text.lines().map(str::trim);
    lines
        .take_while(|line| *line != "mod tests {")
        .filter(|line| !line.starts_with("//") && !line.contains("](crate::"))
        .collect::<Vec<_>>()
        .join(" ")
}

/// Parses a use tree such as `a::{b, c::D}` from the front of `code`, and returns its paths.
fn parse_use_tree(code: &mut &str, mut prefix: ModulePath) -> Vec<ModulePath> {
    let mut paths = Vec::new();
    if let Some(rest) = code.strip_prefix('{') {
        *code = rest.trim_start();
        while !code.starts_with('}') {
            paths.extend(parse_use_tree(code, prefix.clone()));
            // Skip any `*` or `as Name`, and then the comma.
            *code = code[code.find([',', '}']).unwrap()..].trim_start_matches([',', ' ']);
        }
        *code = &code[1..];
        return paths;
    }

    let rest = code.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_');
    match &code[..code.len() - rest.len()] {
        "crate" => prefix.clear(),
        "super" => _ = prefix.pop(),
        "self" | "" => {}
        name => prefix.push(name.into()),
    }
    *code = rest.strip_prefix("::").unwrap_or(rest);
    if rest.starts_with("::") {
        return parse_use_tree(code, prefix);
    }
    vec![prefix]
}

/// Returns the paths that a module's code imports: those in `use` declarations, and any others that
/// start with `crate::` or `super::`.
fn imports(code: &str, module: &ModulePath) -> Vec<ModulePath> {
    let in_use_declarations = code.match_indices("use ").map(|(at, word)| at + word.len());
    let in_expressions = ["crate::", "super::"]
        .into_iter()
        .flat_map(|keyword| code.match_indices(keyword))
        .map(|(at, _)| at)
        .filter(|&at| !code[..at].ends_with([':', '_']));
    in_use_declarations
        .chain(in_expressions)
        .flat_map(|at| parse_use_tree(&mut &code[at..], module.clone()))
        .collect()
}

/// Returns the imports in a folder that break the rule, by leading to an earlier layer.
fn upward_imports(folder: &Path, layers: &[&str]) -> Vec<String> {
    let modules: Vec<ModulePath> = layers
        .iter()
        .map(|name| module_of(&folder.join(name)))
        .collect();
    let layer_of = |path: &ModulePath| {
        let enclosing = (0..layers.len()).filter(|&layer| path.starts_with(&modules[layer]));
        enclosing.max_by_key(|&layer| modules[layer].len())
    };
    // The top layer is the folder's root file. If that file re-exports a name, an import of the
    // name counts as an import of the module that defines it.
    let root = &modules[0];
    let reexports = imports(&code_of(&folder.join(layers[0])), root);

    let mut faults = Vec::new();
    for file in source_files(folder) {
        let module = module_of(&file);
        let layer = layer_of(&module).unwrap();
        assert!(layer > 0 || module == *root, "{file:?} is in no layer");
        for import in imports(&code_of(&file), &module) {
            let name = import.strip_prefix(&root[..]).and_then(<[_]>::first);
            let origin = reexports.iter().find(|path| path.last() == name);
            let target = origin.filter(|_| layer_of(&import) == Some(0));
            if layer_of(target.unwrap_or(&import)).is_some_and(|target| target < layer) {
                faults.push(format!("{} imports {}", file.display(), import.join("::")));
            }
        }
    }
    faults
}

#[test]
fn no_module_imports_one_that_is_listed_before_it() {
    let table = documented_layers();
    assert_eq!(table.len(), 9);
    let mut faults = Vec::new();
    for (folder, layers) in &table {
        for layer in layers {
            assert!(folder.join(layer).exists(), "{folder:?} has no {layer}");
        }
        faults.extend(upward_imports(folder, layers));
    }
    faults.dedup();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn the_check_fails_when_the_layers_are_reversed() {
    for (folder, mut layers) in documented_layers() {
        layers[1..].reverse();
        let has_order = layers.len() > 2;
        assert_eq!(upward_imports(&folder, &layers).is_empty(), !has_order);
    }
}
