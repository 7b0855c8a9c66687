//! The command server's part: from a request message to its reply messages.

use weir_engine::{Issuer, Origin, Via};
use weir_objects::pcf::{Request, names_fields};
use weir_objects::{MessageId, Record, Reply};
use weir_types::pcf::{self, Data, Field, Pcf, PcfError, selector};
use weir_types::{Descriptor, Id, Message, Reason, Report, message_type};

use crate::Host;

const FAILED: i32 = 2;
const COMMAND_FAILED: i32 = 3008;
const ESCAPE_MQSC: i32 = 1;

/// The command has the authority of the request's origin, whatever its descriptor claims.
/// Also gives the cause in words if the request failed, since PCF has no room for it.
pub fn answer_request(host: &impl Host, request: &Message, origin: Origin) -> (Vec<Message>, Option<String>) {
    let issuer = Issuer { origin, via: Via::Message };
    let (mut replies, cause) = match respond(host, request, &issuer) {
        Ok(replies) => (replies, None),
        Err(PcfError { reason, selector, cause }) => {
            let culprit = selector.map(|culprit| (selector::PARAMETER_ID, Data::Integer(culprit)));
            let failure = |reason, fields| Pcf {
                completion: FAILED,
                reason,
                ..response(Pcf::command_of(request), fields)
            };
            (
                vec![failure(reason, culprit.into_iter().collect()), failure(COMMAND_FAILED, Vec::new())],
                Some(cause),
            )
        }
    };
    let count = replies.len();
    for (index, reply) in replies.iter_mut().enumerate() {
        (reply.sequence_number, reply.is_last) = (index as i32 + 1, index + 1 == count);
    }
    (
        replies
            .iter()
            .map(|reply| reply.to_message().with(|descriptor| answer(descriptor, &request.descriptor)))
            .collect(),
        cause,
    )
}

fn response(command: i32, fields: Vec<Field>) -> Pcf {
    Pcf::new(pcf::kind::RESPONSE, command, fields)
}

fn respond(host: &impl Host, request: &Message, issuer: &Issuer) -> Result<Vec<Pcf>, PcfError> {
    if request.descriptor.format != pcf::ADMIN_FORMAT {
        return Err(PcfError::new(3023, "the message's Format is not MQADMIN"));
    }
    // A report repeats its original's data, under the authority of whatever brought the original here.
    PcfError::unless(
        request.descriptor.message_type != message_type::REPORT,
        Reason::MSG_TYPE_ERROR.0,
        "a report is never run as a command",
    )?;
    let request = Pcf::decode(request)?;
    let records = |command| -> Result<Vec<Record>, PcfError> {
        let reply = crate::run(host, command, issuer);
        reply
            .failure()
            .map_or(Ok(()), |notice| Err(PcfError::new(notice.id.reason(), notice.to_string())))
            .map(|()| reply.records)
    };
    let all_fields = match &weir_objects::pcf::decode(&request)? {
        Request::Escape(text) => return Ok(escape(host, text, issuer, request.command)),
        Request::Names(command) => {
            // A pattern that matches nothing is no failure here.
            let found = records(command).or_else(|error| {
                if error.reason == MessageId::NotFound.reason() { Ok(Vec::new()) } else { Err(error) }
            });
            vec![names_fields(command.class, &found?)]
        }
        Request::Command(command) => match records(command)? {
            none if none.is_empty() => vec![Vec::new()],
            records => records.iter().map(Record::to_fields).collect(),
        },
    };
    Ok(all_fields.into_iter().map(|fields| response(request.command, fields)).collect())
}

fn escape(host: &impl Host, text: &str, issuer: &Issuer, escape_code: i32) -> Vec<Pcf> {
    let (code, reply) = match weir_mqsc::parse_all(text).as_deref() {
        Ok([command]) => {
            let issuer = Issuer { via: Via::Console, ..issuer.clone() };
            (command.form().map_or(escape_code, |form| form.pcf), crate::run(host, command, &issuer))
        }
        Ok(_) => (escape_code, Reply::from(MessageId::SyntaxError.with("\nEscapeText holds one command."))),
        Err(error) => {
            (escape_code, MessageId::SyntaxError.with(format!("\n{}\n{error}", error.segment)).into())
        }
    };
    let (completion, reason) = reply.failure().map_or((0, 0), |notice| (FAILED, notice.id.reason()));
    let notices = Some(reply.notices.iter().map(|notice| format!("{notice}\n")).collect::<String>())
        .filter(|text| !text.is_empty());
    let in_text = |text| {
        let fields = vec![
            (selector::ESCAPE_TYPE, Data::Integer(ESCAPE_MQSC)),
            (selector::ESCAPE_TEXT, Data::Text(text)),
        ];
        Pcf { completion, reason, ..response(code, fields) }
    };
    notices.into_iter().chain(reply.records.iter().map(weir_mqsc::display_record)).map(in_text).collect()
}

fn answer(reply: &mut Descriptor, request: &Descriptor) {
    let asked = |option| request.reports().contains(option);
    reply.message_type = message_type::REPLY;
    (reply.persistence, reply.priority) = (request.persistence, request.priority);
    reply.message_id = if asked(Report::PASS_MSG_ID) { request.message_id } else { Id::NONE };
    reply.correlation_id =
        if asked(Report::PASS_CORREL_ID) { request.correlation_id } else { request.message_id };
    if asked(Report::PASS_DISCARD_AND_EXPIRY) {
        (reply.expiry, reply.report) = (request.expiry, (request.reports() & Report::DISCARD_MSG).bits());
    }
}
