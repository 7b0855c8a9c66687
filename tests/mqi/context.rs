//! Setting and passing context.

use weir_client::properties::{Property, PropertyDescriptor};

use super::*;

fn forged() -> Message {
    let put = PutStamp {
        application_type: 28,
        application: Text::new("till"),
        date: Text::new("20200101"),
        time: Text::new("12000000"),
    };
    text("").with(|md| {
        (md.user, md.accounting_token, md.identity_data) = (Text::new("alice"), [7; 32], Text::new("card"));
        (md.put, md.origin_data) = (put, Text::new("EU"));
    })
}

/// Whether the identity context, and the origin context, are the forged ones.
fn kept(message: &Message) -> (bool, bool) {
    let [own, forged] = [message.descriptor, forged().descriptor];
    let identity = [
        own.user == forged.user,
        own.accounting_token == forged.accounting_token,
        own.identity_data == forged.identity_data,
    ];
    let origin = [own.put == forged.put, own.origin_data == forged.origin_data];
    assert!(identity == [identity[0]; 3] && origin == [origin[0]; 2], "{own:?}");
    (identity[0], origin[0])
}

fn pass(
    connection: &Connection,
    to: &Object,
    options: PutOptions,
    from: Option<&Object>,
) -> MqResult<Answer> {
    let request = PutRequest { context: from.map(|queue| queue.opened().handle), ..options.into() };
    connection.call(Call::Put(PutTarget::Handle(to.opened().handle), text("").into(), request))
}

#[test]
fn m38_m40_only_what_the_options_allow_is_the_callers() {
    let (_qmgr, connection) = connected("DEF QL(Q)");
    let queue = connection.open("Q", ANY_USE | OpenOptions::SET_ALL_CONTEXT).unwrap();
    let through =
        |options| queue.put_with(&mut forged(), options).and_then(|_| queue.get(now())).unwrap().message;
    assert_eq!(kept(&through(PutOptions::empty())), (false, false));
    assert_eq!(kept(&through(PutOptions::SET_IDENTITY_CONTEXT)), (true, false));
    assert_eq!(kept(&through(PutOptions::SET_ALL_CONTEXT)), (true, true));
    let none = through(PutOptions::NO_CONTEXT).descriptor;
    assert_eq!((none.user, none.put), (Text::BLANK, PutStamp::NONE));
}

#[test]
fn m39_context_passes_from_the_last_get_of_a_handle_that_saves_it() {
    let (_qmgr, connection) = connected("DEF QL(IN); DEF QL(OUT)");
    let from = connection
        .open("IN", ANY_USE | OpenOptions::SAVE_ALL_CONTEXT | OpenOptions::SET_ALL_CONTEXT)
        .unwrap();
    let to = connection.open("OUT", ANY_USE | OpenOptions::PASS_ALL_CONTEXT).unwrap();
    let (mut original, descriptor) = (
        forged().property("plain", 1).unwrap(),
        PropertyDescriptor { is_user_context: true, ..Default::default() },
    );
    original.properties.insert("trace", Property { value: 2.into(), descriptor }).unwrap();
    (0..2).for_each(|_| _ = from.put_with(&mut original, PutOptions::SET_ALL_CONTEXT).unwrap());
    assert_eq!(reason(pass(&connection, &to, PutOptions::PASS_ALL_CONTEXT, Some(&from))), 2098);
    from.get(now()).unwrap();
    let passed = |options| {
        pass(&connection, &to, options, Some(&from)).unwrap();
        let message = to.get(now().with_properties()).unwrap().message;
        (kept(&message), message.properties.iter().map(|(name, _)| name).collect::<String>())
    };
    assert_eq!(passed(PutOptions::PASS_IDENTITY_CONTEXT), ((true, false), "".into()));
    assert_eq!(passed(PutOptions::PASS_ALL_CONTEXT), ((true, true), "usr.trace".into()));
    from.get(request(GetOptions::BROWSE_FIRST)).unwrap();
    assert_eq!(reason(pass(&connection, &to, PutOptions::PASS_ALL_CONTEXT, Some(&from))), 2098);
}

#[test]
fn m41_each_context_option_needs_its_own_open_option_or_a_stronger() {
    let (_qmgr, connection) = connected("DEF QL(Q)");
    let options = [
        PutOptions::PASS_IDENTITY_CONTEXT,
        PutOptions::PASS_ALL_CONTEXT,
        PutOptions::SET_IDENTITY_CONTEXT,
        PutOptions::SET_ALL_CONTEXT,
    ];
    let reasons = |opened| {
        let queue = connection.open("Q", ANY_USE | opened).unwrap();
        options.map(|option| {
            pass(&connection, &queue, option, Some(&queue)).map_or_else(|error| error.reason.0, |_| 0)
        })
    };
    assert_eq!(reasons(OpenOptions::empty()), [2094, 2093, 2096, 2095]);
    assert_eq!(reasons(OpenOptions::PASS_IDENTITY_CONTEXT), [2097, 2093, 2096, 2095]);
    assert_eq!(reasons(OpenOptions::SET_IDENTITY_CONTEXT), [2097, 2093, 0, 2095]);
    assert_eq!(reasons(OpenOptions::SET_ALL_CONTEXT | OpenOptions::SAVE_ALL_CONTEXT), [2098, 2098, 0, 0]);
    assert_eq!(reason(connection.open("Q", OUTPUT | OpenOptions::SAVE_ALL_CONTEXT)), 2046);
}

#[test]
fn a_handle_that_saves_context_does_not_read_ahead() {
    let (_qmgr, connection) = connected("DEF QL(IN) DEFREADA(YES) DEFPSIST(NO); DEF QL(OUT)");
    let options = OpenOptions::SAVE_ALL_CONTEXT | OpenOptions::SET_ALL_CONTEXT | OpenOptions::READ_AHEAD;
    let from = connection.open("IN", ANY_USE | options).unwrap();
    let to = connection.open("OUT", ANY_USE | OpenOptions::PASS_ALL_CONTEXT).unwrap();
    let users = ["alice", "bob"].map(Text::new);
    for user in users {
        from.put_with(&mut text("").with(|md| md.user = user), PutOptions::SET_ALL_CONTEXT).unwrap();
    }
    for user in users {
        from.get(now()).unwrap();
        pass(&connection, &to, PutOptions::PASS_ALL_CONTEXT, Some(&from)).unwrap();
        assert_eq!(to.get(now()).unwrap().message.descriptor.user, user);
    }
}
