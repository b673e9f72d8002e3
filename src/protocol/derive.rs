//! Reads the protocol from Java's sources. This is part of `build.rs`, and in the library only for
//! its tests.

/// The enums whose ordinals cross JNI.
const ENUMS: [&str; 5] = ["Access", "BasicType", "Collective", "Element", "Reduction"];

#[derive(Default)]
pub struct Protocol {
    /// The constants, as Rust source.
    pub rust: String,
    /// The methods by which either side calls the other.
    signatures: String,
}

impl Protocol {
    /// Takes in the source of a class, and tells whether the protocol depends on it.
    pub fn add(&mut self, class: &str, source: &str) -> bool {
        let before = self.rust.len() + self.signatures.len();
        let code = without_comments(source);
        if ENUMS.contains(&class) {
            self.rust += &ordinals(class, &code);
        }
        for statement in code.split([';', '{', '}']).map(str::trim) {
            let has = |word| statement.split(' ').any(|it| it == word);
            let is_upcall = class == "Upcalls" && has("static") && statement.ends_with(')');
            if class == "Protocol" && has("static") {
                self.rust += &constant(statement);
            } else if is_upcall || has("native") && statement.contains('(') {
                self.signatures += &format!("{class}: {statement}\n");
            }
        }
        self.rust.len() + self.signatures.len() > before
    }

    /// FNV-1a, because the standard library's hash may differ between compilers.
    pub fn hash(&self) -> String {
        let step = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        let bytes = self.rust.bytes().chain(self.signatures.bytes());
        format!("{:016x}", bytes.fold(0xcbf2_9ce4_8422_2325, step))
    }
}

/// The code on one line, with single spaces between words.
fn without_comments(source: &str) -> String {
    let (mut code, mut rest) = (String::new(), source);
    while let Some(next) = rest.chars().next() {
        let comment_end = match rest.get(..2) {
            Some("//") => Some("\n"),
            Some("/*") => Some("*/"),
            _ => None,
        };
        if let Some(end) = comment_end {
            rest = rest.split_once(end).map_or("", |it| it.1);
            code.push(' ');
        } else {
            let length = match next {
                '"' | '\'' => literal_length(rest, next),
                _ => next.len_utf8(),
            };
            code += &rest[..length];
            rest = &rest[length..];
        }
    }
    let words: Vec<&str> = code.split_whitespace().collect();
    words.join(" ").replace("( ", "(")
}

fn literal_length(text: &str, quote: char) -> usize {
    let mut is_escaped = true;
    for (at, next) in text.char_indices() {
        if next == quote && !is_escaped {
            return at + 1;
        }
        is_escaped = next == '\\' && !is_escaped;
    }
    text.len()
}

/// Translates `static final TYPE NAME = VALUE`.
fn constant(statement: &str) -> String {
    let translate = || {
        let (_, declaration) = statement.split_once("static final ")?;
        let (java_type, assignment) = declaration.split_once(' ')?;
        let (name, value) = assignment.split_once(" = ")?;
        let rust_type = match java_type {
            "int" => "i32",
            "long" => "i64",
            "String" => "&str",
            _ => return None,
        };
        let words: Vec<&str> = value.split(' ').map(without_suffix).collect();
        Some(format!(
            "pub const {name}: {rust_type} = {};\n",
            words.join(" ")
        ))
    };
    translate().unwrap_or_else(|| {
        panic!("Protocol.java: `{statement}` is no constant of type int, long or String")
    })
}

/// Rust infers the type of what Java writes as `1L`.
fn without_suffix(word: &str) -> &str {
    let is_number = word.starts_with(|it: char| it.is_ascii_digit() || it == '-');
    word.strip_suffix('L').filter(|_| is_number).unwrap_or(word)
}

/// A module with the ordinal of each of an enum's constants.
fn ordinals(class: &str, code: &str) -> String {
    let (_, body) = code.split_once('{').expect("an enum has a body");
    let mut depth = 0;
    let is_outside_arguments = |next: &char| {
        depth += i32::from(*next == '(') - i32::from(*next == ')');
        depth == 0 && *next != ')'
    };
    let names: String = (body.chars().filter(is_outside_arguments))
        .take_while(|next| !matches!(next, ';' | '}'))
        .collect();
    let constants: String = (names.split(',').map(str::trim).filter(|it| !it.is_empty()))
        .enumerate()
        .map(|(ordinal, name)| format!("    pub const {name}: u8 = {ordinal};\n"))
        .collect();
    format!("pub mod {} {{\n{constants}}}\n", class.to_lowercase())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(class: &str, source: &str) -> Protocol {
        let mut protocol = Protocol::default();
        assert!(protocol.add(class, source));
        protocol
    }

    #[test]
    fn translates_constants_and_ordinals() {
        let source = "class Protocol { /** A; b. */ static final int ALL = 3; // static\n\
                      public static final long B =\n 1L << ALL; private Protocol() {} }";
        let rust = "pub const ALL: i32 = 3;\npub const B: i64 = 1 << ALL;\n";
        assert_eq!(of("Protocol", source).rust, rust);
        let source = "enum Element { /** {@code a}, b. */ A(0, f(1, 2)), B; int c, d; }";
        let rust = "pub mod element {\n    pub const A: u8 = 0;\n    pub const B: u8 = 1;\n}\n";
        assert_eq!(of("Element", source).rust, rust);
    }

    #[test]
    fn hash_follows_values_ordinals_and_signatures() {
        for (class, source, old, new) in [
            ("Protocol", "{ static final int A = 1; }", "1", "2"),
            ("Reduction", "enum Reduction { A, B }", "A, B", "B, A"),
            ("Team", "{ native void f(int a); }", "int", "long"),
            (
                "Team",
                r#"{ g("\"/*", '"'); native void f(); }"#,
                "void",
                "int",
            ),
            ("Upcalls", "{ static void f(int a) {} }", "int", "long"),
        ] {
            let changed = of(class, &source.replace(old, new));
            assert_ne!(of(class, source).hash(), changed.hash(), "{source}");
        }
    }

    #[test]
    fn hash_ignores_comments_layout_and_other_code() {
        let other = "{ void g() {}\n /** A native f(). */ native void f(\n    int a); }";
        assert_eq!(
            of("Team", "{ native void f(int a); }").hash(),
            of("Team", other).hash()
        );
        assert!(!Protocol::default().add("Team", "{ void g() {} }"));
    }
}
