//! Parameters that steer a command, as opposed to attributes, which an object keeps.

use strum::{EnumString, IntoStaticStr};

use crate::Syntax::{self, Choices, Flag, Text, Texts};
use crate::syntax::{choice, number};
use crate::words::*;

macro_rules! parameters {
    ($($parameter:ident: $keyword:literal, $selector:literal, $syntax:expr;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, EnumString, IntoStaticStr)]
        pub enum Parameter {
            $($parameter,)*
        }

        impl Parameter {
            pub fn keyword(self) -> &'static str {
                match self { $(Self::$parameter => $keyword,)* }
            }

            /// Its number in PCF, or 0 where PCF says the same thing another way.
            pub fn selector(self) -> i32 {
                match self { $(Self::$parameter => $selector,)* }
            }

            pub fn syntax(self) -> Syntax {
                match self { $(Self::$parameter => $syntax,)* }
            }
        }
    };
}

impl Parameter {
    /// For a word written in the source: any other panics.
    pub fn value_of(self, word: &str) -> crate::Value {
        self.syntax().parse(&[word]).expect("the word is one of the parameter's")
    }
}

parameters! {
    All: "ALL", 0, Flag;
    AuthAdd: "AUTHADD", 1116, Choices(AUTHORITY);
    AuthRemove: "AUTHRMV", 1117, Choices(AUTHORITY);
    ChannelTable: "CHLTABLE", 1526, choice(&[("QMGRTBL", 1), ("CLNTTBL", 2)]);
    ClearScope: "SCOPE", 1306, choice(&[("LOCAL", 1), ("GLOBAL", 2)]);
    ClearType: "CLTRTYPE", 1305, choice(&[("RETAINED", 1)]);
    Cluster: "CLUSTER", 2029, Syntax::Name;
    ClusterList: "CLUSNL", 2030, Syntax::Name;
    ConnectionName: "CONNAME", 3506, Text(264);
    Current: "CURRENT", 0, Flag;
    DataLength: "DATALEN", 1512, number(0, 32768);
    DeleteAuthority: "AUTHREC", 1398, choice(&[("NO", 0), ("YES", 1)]);
    DisplayType: "DISTYPE", 262, choice(DISPLAY_TYPE);
    Force: "FORCE", 1005, Flag;
    Group: "GROUP", 3066, Texts(1024);
    IgnoreState: "IGNSTATE", 1423, choice(IGNORE_STATE);
    LastSequenceNumber: "LSTSEQNO", 1529, number(0, 999_999_999);
    Like: "LIKE", 0, Text(10240);
    Log: "LOG", 0, Flag;
    Match: "MATCH", 1637, choice(RULE_MATCH);
    Mode: "MODE", 1008, choice(STOP_MODE);
    Monitor: "MONITOR", 0, Flag;
    ObjectName: "OBJNAME", 3046, Text(48);
    ObjectType: "OBJTYPE", 1016, choice(OBJECT_TYPE);
    OpenType: "OPENTYPE", 1023, choice(&[("ALL", 1), ("INPUT", 2), ("OUTPUT", 3)]);
    Partner: "QMNAME", 2015, Syntax::Name;
    Principal: "PRINCIPAL", 3065, Texts(1024);
    Profile: "PROFILE", 3067, Text(48);
    ProfileMatch: "MATCH", 0, choice(&[("PROFILE", 0), ("MEMBERSHIP", 1), ("EXACT", 2)]);
    PubsubType: "TYPE", 1314, choice(&[("ALL", 0), ("LOCAL", 1)]);
    Purge: "PURGE", 1007, Flag;
    RefreshedName: "NAME", 3046, Text(48);
    RefreshedSince: "INCLINT", 1094, number(0, 999_999);
    RefreshedType: "OBJECT", 1016, choice(REFRESHED_TYPE);
    RefreshType: "TYPE", 1078, choice(REFRESH_TYPE);
    Replace: "REPLACE", 1006, Flag;
    ResetType: "TYPE", 1086, choice(RESET_TYPE);
    Resolution: "ACTION", 1516, choice(RESOLUTION);
    RuleAction: "ACTION", 1086, choice(RULE_ACTION);
    Saved: "SAVED", 0, Flag;
    SecurityType: "TYPE", 1106, choice(SECURITY_TYPE);
    SequenceNumber: "SEQNUM", 1514, number(1, 999_999_999);
    ServiceComponent: "SERVCOMP", 3069, Text(48);
    StatusType: "TYPE", 1445, choice(&[("QMGR", 1446)]);
    StopState: "STATUS", 1527, choice(STOP_STATE);
    Summary: "SUMMARY", 0, Flag;
    Transport: "TRPTYPE", 1501, choice(TRANSPORT);
}
