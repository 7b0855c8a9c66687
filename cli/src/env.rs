//! `weir env`: the variables with which programs and their builds find this installation.

use std::io::{self, Write};

use anyhow::Context;

/// For a POSIX shell to evaluate.
pub fn print() -> anyhow::Result<()> {
    let program = std::env::current_exe()?;
    let root = program.ancestors().nth(2).filter(|root| root.join("inc/cmqc.h").is_file());
    let root =
        root.with_context(|| format!("{} is not in a folder laid out by `make dist`", program.display()))?;
    let root = root.to_str().context("the installation's path is not UTF-8")?;
    let settings = [
        ("MQ_INSTALLATION_PATH", root.to_owned()),
        // Python's ibmmq and pymqi
        ("MQ_FILE_PATH", root.to_owned()),
        // The mqi crate
        ("MQ_HOME", root.to_owned()),
        // mq-golang. These replace Go's own -O2 -g.
        ("CGO_CFLAGS", format!("-O2 -g \"-I{root}/inc\"")),
        ("CGO_LDFLAGS", format!("\"-L{root}/lib64\"")),
        // npm's ibmmq, which would otherwise download IBM's client
        ("MQIJS_NOREDIST", "1".into()),
    ];
    let mut out = io::stdout().lock();
    for (name, folder) in
        [("PATH", "bin"), ("LD_LIBRARY_PATH", "lib64"), ("PKG_CONFIG_PATH", "lib64/pkgconfig")]
    {
        writeln!(
            out,
            "export {name}={}\"${{{name}:+:${name}}}\"",
            shlex::try_quote(&format!("{root}/{folder}"))?
        )?;
    }
    for (name, value) in settings {
        writeln!(out, "export {name}={}", shlex::try_quote(&value)?)?;
    }
    Ok(())
}
