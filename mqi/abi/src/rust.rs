//! The tables as Rust, for `mqi/c` to include. It supplies `Pointer`, `Plain`, `Structure`, `Text` and `boundary`.

use heck::ToSnakeCase;

use crate::table::{self, Constant, Field, Function, Initial, Parameter, Structure};

/// The constants and structures, and `OFFSETS` and `SIZES` for comparing with a C compiler's.
pub fn rust_declarations() -> String {
    let (constants, structures) = (table::constants(), table::structures());
    let mut text: String = constants.iter().map(constant).collect();
    text.extend(structures.iter().map(|own| structure(own, &structures)));
    text += "pub const OFFSETS: &[(&str, &str, usize)] = &[\n";
    for Structure { name, fields, .. } in &structures {
        text.extend(
            fields.iter().map(|field| format!("({name:?}, {0:?}, offset_of!({name}, {0})),\n", field.name)),
        );
    }
    text += "];\npub const SIZES: &[(&str, usize, &[usize])] = &[\n";
    for Structure { name, .. } in &structures {
        text += &format!("({name:?}, size_of::<{name}>(), {name}::VERSION_BYTES),\n");
    }
    text += "];\npub fn reason_name(reason: i32) -> &'static str {\nmatch reason {\n";
    let reasons = constants.iter().filter(|own| matches!(own.named_by, Some("MQRC_STR" | "MQRCCF_STR")));
    text.extend(reasons.map(|Constant { name, .. }| format!("{name} => {name:?},\n")));
    text + "_ => \"\",\n}\n}\n"
}

/// Each exported function, which calls the one in scope that has its name in snake case.
pub fn rust_exports() -> String {
    table::functions().iter().map(export).collect()
}

fn constant(constant: &Constant) -> String {
    let Constant { name, value, .. } = constant;
    match constant.bytes() {
        Some(bytes) => format!("pub const {name}: Text<{}> = Text({bytes:?});\n", bytes.len()),
        None if value.starts_with('\'') => format!("pub const {name}: u8 = b{value};\n"),
        None => format!("pub const {name}: i32 = {value};\n"),
    }
}

fn structure(Structure { name, fields, .. }: &Structure, all: &[Structure]) -> String {
    let members: String =
        fields.iter().map(|field| format!("pub {}: {},\n", field.name, field_type(field))).collect();
    let defaults: String =
        fields.iter().map(|field| format!("{}: {},\n", field.name, initializer(field, all))).collect();
    let end_of = |version| match fields.iter().rfind(|field| field.version <= version) {
        Some(last) => format!("offset_of!({name}, {}) + size_of::<{}>(),", last.name, field_type(last)),
        None => "0,".into(),
    };
    let ends: String = (1..=fields[fields.len() - 1].version).map(end_of).collect();
    format!(
        "#[derive(Clone, Copy)]\n#[repr(C)]\npub struct {name} {{\n{members}}}\n\
         unsafe impl Plain for {name} {{}}\n\
         impl Structure for {name} {{\n\
         const NAME: &str = {name:?};\n\
         const DEFAULT: Self = Self {{\n{defaults}}};\n\
         const VERSION_BYTES: &[usize] = &[{ends}];\n}}\n"
    )
}

fn field_type(field: &Field) -> String {
    match field.array() {
        Some(("MQCHAR", count)) => format!("Text<{count}>"),
        Some((element, count)) => format!("[{}; {count}]", rust_type(element)),
        None => rust_type(field.c_type),
    }
}

fn rust_type(c_type: &str) -> String {
    match c_type {
        "MQLONG" | "MQHCONN" | "MQHOBJ" | "MQHBAG" => "i32".into(),
        "MQINT64" | "MQHMSG" => "i64".into(),
        "MQCHAR" | "MQBYTE" | "MQVOID" => "u8".into(),
        "MQPTR" => rust_type("PMQVOID"),
        _ => {
            c_type.strip_prefix('P').map_or(c_type.into(), |target| format!("Pointer<{}>", rust_type(target)))
        }
    }
}

fn initializer(field: &Field, all: &[Structure]) -> String {
    match field.initial(field.default) {
        Initial::Null => "Pointer::NULL".into(),
        Initial::Scalar(value) if value.starts_with('\'') => format!("b{value}"),
        Initial::Scalar(value) => value.into(),
        Initial::Bytes(bytes) if field.c_type.starts_with("MQCHAR") => format!("Text({bytes:?})"),
        Initial::Bytes(bytes) => format!("{bytes:?}"),
        Initial::List(items) => match all.iter().find(|nested| nested.name == field.c_type) {
            Some(Structure { name, fields, .. }) => {
                let members =
                    fields.iter().zip(items).map(|(field, item)| format!("{}: {item},", field.name));
                format!("{name} {{ {} }}", members.collect::<String>())
            }
            None => format!("[{}]", items.join(",")),
        },
        Initial::Defaults => format!("{}::DEFAULT", field.c_type),
    }
}

fn export(Function { name, parameters, .. }: &Function) -> String {
    let declare = |Parameter { name, c_type, target }: &Parameter| {
        format!("{name}: {}, ", target.map_or(rust_type(c_type), |target| format!("Pointer<{target}>")))
    };
    let declared: String = parameters.iter().map(declare).collect();
    let passed: Vec<_> = parameters.iter().map(|parameter| parameter.name).collect();
    format!(
        "#[unsafe(no_mangle)]\nunsafe extern \"C\" fn {name}({declared}CompCode: Pointer<i32>, Reason: Pointer<i32>) {{\n\
         boundary({name:?}, CompCode, Reason, || {}({}));\n}}\n",
        name.to_snake_case(),
        passed.join(", ")
    )
}
