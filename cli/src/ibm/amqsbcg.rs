//! `amqsbcg`. Its output is IBM's, down to the trailing blanks; the cause of a failure goes to
//! standard error.

use std::io::{self, BufWriter, Write};

use clap::Args;
use weir_client::properties::name;
use weir_client::{
    Connector, Descriptor, GetOptions, GetRequest, Got, MqError, Object, OpenOptions, Properties,
    PropertyValue, Reason, Text,
};

const FAILED: u8 = 2;
const BAD_ARGUMENTS: u8 = 4;
const SHOWN_BYTES_MAX: u32 = 65536;
const MESSAGES_PER_GET: u32 = 100;
const BYTES_PER_LINE: usize = 16;
const LINES_PER_PAGE: usize = 60;
/// By the property option.
const PROPERTY_OPTIONS: [GetOptions; 5] = [
    GetOptions::empty(),
    GetOptions::PROPERTIES_IN_HANDLE,
    GetOptions::PROPERTIES_FORCE_MQRFH2,
    GetOptions::NO_PROPERTIES,
    GetOptions::PROPERTIES_COMPATIBILITY,
];

#[derive(Args)]
pub struct Amqsbcg {
    queue: Option<String>,
    #[arg(default_value = "")]
    qmgr: String,
    /// Properties: 0 as PROPCTL says, 1 listed, 2 in an MQRFH2, 3 not at all, 4 as PROPCTL(COMPAT)
    #[arg(default_value_t = 0, allow_negative_numbers = true)]
    property_option: i32,
}

impl Amqsbcg {
    /// Returns the exit code.
    pub fn run(self, connector: &Connector) -> anyhow::Result<u8> {
        let mut out = BufWriter::new(io::stdout().lock());
        write!(out, "\nAMQSBCG0 - starts here\n**********************\n ")?;
        let code = match (&self.queue, self.property_option) {
            (Some(queue), 0..=4) => self.report(&mut out, connector, queue)?,
            (Some(_), option) => usage(&mut out, &format!("PropOption \"{option}\" invalid - specify 0-4"))?,
            (None, _) => usage(&mut out, "Required parameter missing - queue name")?,
        };
        writeln!(out)?;
        out.flush()?;
        Ok(code)
    }

    fn report(&self, out: &mut impl Write, connector: &Connector, queue: &str) -> io::Result<u8> {
        let connection = match connector.to(&self.qmgr).connect() {
            Ok(connection) => connection,
            Err(error) => return failed(out, "MQCONNX failed with CompCode:2,", &error),
        };
        write!(out, "\n MQOPEN - '{queue}'")?;
        let code = match connection.open(queue, OpenOptions::BROWSE | OpenOptions::FAIL_IF_QUIESCING) {
            Ok(queue) => {
                let properties = PROPERTY_OPTIONS[self.property_option as usize];
                let has_handle = properties == GetOptions::PROPERTIES_IN_HANDLE;
                let (create, delete) = if has_handle { ("\n MQCRTMH", "\n MQDLTMH") } else { ("", "") };
                write!(out, "{create}\n ")?;
                let code = browse(out, &queue, properties)?;
                write!(out, "{delete}\n MQCLOSE")?;
                code
            }
            Err(error) => failed(out, "MQOPEN failed with CompCode:2,", &error)?,
        };
        write!(out, "\n MQDISC")?;
        if let Err(error) = connection.disconnect() {
            failed(out, " failed with CompCode:2,", &error)?;
        }
        Ok(code)
    }
}

fn usage(out: &mut impl Write, fault: &str) -> io::Result<u8> {
    write!(out, "{fault}\n\n  Usage: amqsbcg QName [ QMgrName ] [ PropOption ]")?;
    Ok(BAD_ARGUMENTS)
}

fn failed(out: &mut impl Write, heading: &str, error: &MqError) -> io::Result<u8> {
    write!(out, "\n {heading} Reason:{}", error.reason.0)?;
    writeln!(io::stderr(), "{error}")?;
    Ok(FAILED)
}

fn browse(out: &mut impl Write, queue: &Object, properties: GetOptions) -> io::Result<u8> {
    let options = GetOptions::BROWSE_NEXT | GetOptions::ACCEPT_TRUNCATED_MSG | GetOptions::FAIL_IF_QUIESCING;
    let has_handle = properties == GetOptions::PROPERTIES_IN_HANDLE;
    let request = GetRequest::new(options | properties).bytes_max(SHOWN_BYTES_MAX);
    let request = if has_handle { request.with_properties() } else { request };
    let mut number = 1;
    loop {
        let messages = match queue.get_many(request.clone(), MESSAGES_PER_GET) {
            Ok(messages) => messages,
            Err(error) if error.reason == Reason::NO_MSG_AVAILABLE => {
                return write!(out, "\n \n \n No more messages ").map(|()| 0);
            }
            Err(error) => return failed(out, &format!("MQGET {number}, failed with CompCode:2"), &error),
        };
        for got in messages {
            write_message(out, number, &got, has_handle)?;
            number += 1;
        }
    }
}

fn write_message(out: &mut impl Write, number: u64, got: &Got, has_handle: bool) -> io::Result<()> {
    let (completion, reason) = got.warning.map_or((0, 0), |reason| (1, reason.0));
    write!(out, "\n \n MQGET of message number {number}, CompCode:{completion} Reason:{reason}")?;
    write_descriptor(out, &got.message.descriptor)?;
    if has_handle {
        write_properties(out, &got.message.properties)?;
    }
    let body = &got.message.body;
    write!(out, "\n \n****   Message      ****\n \n length - {} of {} bytes\n ", body.len(), got.length)?;
    // IBM's layout has a gap at each page's end, and counts these as the lines above the data.
    let lines_above = if number == 1 { 29 } else { 22 };
    for (index, bytes) in body.chunks(BYTES_PER_LINE).chain(body.is_empty().then_some(&[][..])).enumerate() {
        let pairs = bytes.chunks(2).map(hex::encode_upper).collect::<Vec<_>>().join(" ");
        let shown = |&byte| if matches!(byte, b' '..=b'~') { char::from(byte) } else { '.' };
        let text: String = bytes.iter().map(shown).collect();
        write!(out, "\n{:08X}:  {pairs:50}'{text:BYTES_PER_LINE$}'", index * BYTES_PER_LINE)?;
        if (lines_above + index + 1) % LINES_PER_PAGE == 0 {
            write!(out, "\n ")?;
        }
    }
    write!(out, "\n ")
}

fn write_properties(out: &mut impl Write, properties: &Properties) -> io::Result<()> {
    write!(
        out,
        "\n \n****Message properties****\n\n{}",
        if properties.is_empty() { "  None\n" } else { "" }
    )?;
    properties.iter().try_for_each(|(full, property)| {
        let shown = match &property.value {
            PropertyValue::Null => "NULL".into(),
            PropertyValue::Boolean(value) => value.to_string().to_uppercase(),
            value @ PropertyValue::Bytes(_) => format!("X'{value}'"),
            PropertyValue::String(text) => format!("'{}'", text.replace(char::is_control, ".")),
            number => number.to_string(),
        };
        writeln!(out, "  {} : {shown}", name::short(full))
    })
}

fn write_descriptor(out: &mut impl Write, md: &Descriptor) -> io::Result<()> {
    writeln!(out, "\n****Message descriptor****\n")?;
    writeln!(out, "  StrucId  : {}  Version : {}", quoted(md.structure_id), md.version)?;
    writeln!(out, "  Report   : {}  MsgType : {}", md.report, md.message_type)?;
    writeln!(out, "  Expiry   : {}  Feedback : {}", md.expiry, md.feedback)?;
    writeln!(out, "  Encoding : {}  CodedCharSetId : {}", md.encoding, md.ccsid)?;
    writeln!(out, "  Format : {}", quoted(md.format))?;
    writeln!(out, "  Priority : {}  Persistence : {}", md.priority, md.persistence)?;
    writeln!(out, "  MsgId : X'{}'", md.message_id)?;
    writeln!(out, "  CorrelId : X'{}'", md.correlation_id)?;
    writeln!(out, "  BackoutCount : {}", md.backout_count)?;
    writeln!(out, "  ReplyToQ       : {}", quoted(md.reply_to_queue))?;
    writeln!(out, "  ReplyToQMgr    : {}", quoted(md.reply_to_qmgr))?;
    writeln!(out, "  ** Identity Context")?;
    writeln!(out, "  UserIdentifier : {}", quoted(md.user))?;
    writeln!(out, "  AccountingToken : \n   X'{}'", hex::encode_upper(md.accounting_token))?;
    writeln!(out, "  ApplIdentityData : {}", quoted(md.identity_data))?;
    writeln!(out, "  ** Origin Context")?;
    writeln!(out, "  PutApplType    : '{}'", md.put.application_type)?;
    writeln!(out, "  PutApplName    : {}", quoted(md.put.application))?;
    writeln!(out, "  PutDate  : {}    PutTime  : {}", quoted(md.put.date), quoted(md.put.time))?;
    writeln!(out, "  ApplOriginData : {}\n", quoted(md.origin_data))?;
    writeln!(out, "  GroupId : X'{}'", md.group_id)?;
    writeln!(out, "  MsgSeqNumber   : '{}'", md.sequence_number)?;
    writeln!(out, "  Offset         : '{}'", md.offset)?;
    writeln!(out, "  MsgFlags       : '{}'", md.flags)?;
    write!(out, "  OriginalLength : '{}'", md.original_length)
}

/// Control characters become dots, so that a field can neither forge lines nor steer a terminal.
fn quoted<const N: usize>(field: Text<N>) -> String {
    let before_nul = field.0.split(|&byte| byte == 0).next().unwrap_or_default();
    format!("'{}'", String::from_utf8_lossy(before_nul).replace(char::is_control, "."))
}
