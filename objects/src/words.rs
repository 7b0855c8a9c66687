//! The words that stand for numbers in MQSC, with the numbers that PCF and MQINQ use for them.

pub type Words = &'static [(&'static str, i64)];

pub const YES_NO: Words = &[("NO", 0), ("YES", 1)];
pub const ENABLED: Words = &[("DISABLED", 0), ("ENABLED", 1)];
pub const INHIBITED: Words = &[("ENABLED", 0), ("DISABLED", 1)];
pub const ON_OFF: Words = &[("OFF", 0), ("ON", 1)];
pub const ON_OFF_QMGR: Words = &[("QMGR", -3), ("OFF", 0), ("ON", 1)];
pub const ON_OFF_NONE: Words = &[("NONE", -1), ("OFF", 0), ("ON", 1)];
pub const LEVEL_QMGR: Words = &[("QMGR", -3), ("OFF", 0), ("LOW", 17), ("MEDIUM", 33), ("HIGH", 65)];
pub const LEVEL_NONE: Words = &[("NONE", -1), ("OFF", 0), ("LOW", 17), ("MEDIUM", 33), ("HIGH", 65)];
pub const RECORDING: Words = &[("DISABLED", 0), ("QUEUE", 1), ("MSG", 2)];
pub const CERTIFICATE_POLICY: Words = &[("ANY", 0), ("RFC5280", 1), ("NONE", 2)];
pub const CHANNEL_EVENTS: Words = &[("DISABLED", 0), ("ENABLED", 1), ("EXCEPTION", 2)];
pub const COMMAND_EVENTS: Words = &[("DISABLED", 0), ("ENABLED", 1), ("NODISPLAY", 3)];
pub const AUTHORITY_EVENTS: Words = &[("FAILURES", 0), ("ALLCONNS", 1), ("ALLCHECKS", 2)];
pub const USE_QUEUE: Words = &[("LOCAL", 0), ("ANY", 1)];
pub const USE_QUEUE_QMGR: Words = &[("QMGR", -3), ("LOCAL", 0), ("ANY", 1)];
pub const CLUSTER_XMITQ: Words = &[("SCTQ", 0), ("CHANNEL", 1)];
pub const OFF: Words = &[("OFF", 0)];
pub const AUTO: Words = &[("AUTO", -1)];
pub const NOLIMIT: Words = &[("NOLIMIT", -1)];
pub const NOLIMIT_PARENT: Words = &[("NOLIMIT", -1), ("ASPARENT", -2)];
pub const UNLIMITED: Words = &[("UNLIMITED", -1)];
pub const DEFAULT: Words = &[("DEFAULT", -1)];
pub const NO: Words = &[("NO", 0)];
pub const YES_NO_QMGR: Words = &[("NO", 0), ("YES", 1), ("QMGR", 2)];
pub const SCHEDULE: Words = &[("MANUAL", 0), ("AUTO", 1)];
pub const IP_VERSION: Words = &[("IPV4", 0), ("IPV6", 1)];
pub const PUBSUB_MODE: Words = &[("DISABLED", 0), ("COMPAT", 1), ("ENABLED", 2)];
pub const UNDELIVERED: Words = &[("DISCARD", 2), ("KEEP", 3)];
pub const UNDELIVERED_RESPONSE: Words = &[("NORMAL", 0), ("SAFE", 1), ("DISCARD", 2), ("KEEP", 3)];
pub const PUBSUB_SYNCPOINT: Words = &[("YES", 0), ("IFPER", 1)];
pub const QMGR_CONTROL: Words = &[("QMGR", 0), ("MANUAL", 2)];
pub const CONTROL: Words = &[("QMGR", 0), ("STARTONLY", 1), ("MANUAL", 2)];
pub const SUITE_B: Words = &[("NONE", 1), ("128_BIT", 2), ("192_BIT", 4)];
pub const PLATFORM: Words = &[("UNIX", 3)];
pub const BIND: Words = &[("OPEN", 0), ("NOTFIXED", 1), ("GROUP", 2)];
pub const RESPONSE: Words = &[("SYNC", 1), ("ASYNC", 2)];
pub const RESPONSE_PARENT: Words = &[("ASPARENT", 0), ("SYNC", 1), ("ASYNC", 2)];
pub const READ_AHEAD: Words = &[("NO", 0), ("YES", 1), ("DISABLED", 2)];
pub const PROPERTIES: Words = &[("COMPAT", 0), ("NONE", 1), ("ALL", 2), ("FORCE", 3), ("V6COMPAT", 4)];
pub const CHANNEL_PROPERTIES: Words = &[("COMPAT", 0), ("NONE", 1), ("ALL", 2)];
pub const SCOPE: Words = &[("QMGR", 1), ("CELL", 2)];
pub const TARGET_TYPE: Words = &[("QUEUE", 1), ("TOPIC", 8)];
pub const SHARE_OPTION: Words = &[("SHARED", 2), ("EXCL", 4)];
pub const DEFINITION_TYPE: Words = &[("PREDEFINED", 1), ("PERMDYN", 2), ("TEMPDYN", 3)];
pub const MODEL_TYPE: Words = &[("PERMDYN", 2), ("TEMPDYN", 3)];
pub const DELIVERY: Words = &[("PRIORITY", 0), ("FIFO", 1)];
pub const NPM_CLASS: Words = &[("NORMAL", 0), ("HIGH", 10)];
pub const SERVICE_EVENTS: Words = &[("NONE", 0), ("HIGH", 1), ("OK", 2)];
pub const STREAM_QUALITY: Words = &[("BESTEF", 0), ("MUSTDUP", 1)];
pub const TRIGGER_TYPE: Words = &[("NONE", 0), ("FIRST", 1), ("EVERY", 2), ("DEPTH", 3)];
pub const USAGE: Words = &[("NORMAL", 0), ("XMITQ", 1)];
pub const QUEUE_TYPE: Words = &[("QLOCAL", 1), ("QMODEL", 2), ("QALIAS", 3), ("QREMOTE", 6)];
pub const APPLICATION_TYPE: Words = &[
    ("UNIX", 6),
    ("DEF", 6),
    ("CICS", 1),
    ("MVS", 2),
    ("IMS", 3),
    ("OS2", 4),
    ("DOS", 5),
    ("QMGR", 7),
    ("OS400", 8),
    ("WINDOWS", 9),
    ("WINDOWSNT", 11),
    ("VMS", 12),
    ("NSK", 13),
    ("NOTESAGENT", 22),
    ("USER", 25),
    ("SYSTEM", 35),
];
pub const CHANNEL_TYPE: Words = &[
    ("SDR", 1),
    ("SVR", 2),
    ("RCVR", 3),
    ("RQSTR", 4),
    ("CLNTCONN", 6),
    ("SVRCONN", 7),
    ("CLUSRCVR", 8),
    ("CLUSSDR", 9),
    ("AMQP", 11),
];
pub const HEADER_COMPRESSION: Words = &[("NONE", 0), ("SYSTEM", 8)];
pub const COMPRESSION: Words = &[
    ("NONE", 0),
    ("RLE", 1),
    ("ZLIBFAST", 2),
    ("ZLIBHIGH", 4),
    ("LZ4FAST", 16),
    ("LZ4HIGH", 32),
    ("ANY", 268435455),
];
pub const AGENT_TYPE: Words = &[("PROCESS", 1), ("THREAD", 2)];
pub const NPM_SPEED: Words = &[("NORMAL", 1), ("FAST", 2)];
pub const PUT_AUTHORITY: Words = &[("DEF", 1), ("CTX", 2)];
pub const CLIENT_CERTIFICATE: Words = &[("REQUIRED", 0), ("OPTIONAL", 1)];
pub const TRANSPORT: Words = &[("TCP", 2), ("LU62", 1), ("NETBIOS", 3), ("SPX", 4)];
pub const USE_DLQ: Words = &[("NO", 1), ("YES", 2)];
pub const USE_DLQ_PARENT: Words = &[("ASPARENT", 0), ("NO", 1), ("YES", 2)];
pub const AFFINITY: Words = &[("NONE", 0), ("PREFERRED", 1)];
pub const RECONNECT: Words = &[("NO", 0), ("YES", 1), ("QMGR", 2), ("DISABLED", 3)];
pub const AUTHINFO_TYPE: Words = &[("CRLLDAP", 1), ("OCSP", 2), ("IDPWOS", 3), ("IDPWLDAP", 4)];
pub const PASSWORD_CHECK: Words = &[("OPTIONAL", 0), ("NONE", 1), ("REQDADM", 2), ("REQUIRED", 3)];
pub const RULE_PASSWORD_CHECK: Words = &[("ASQMGR", 4), ("REQDADM", 2), ("REQUIRED", 3)];
pub const AUTHENTICATION: Words = &[("OS", 0), ("PAM", 1)];
pub const AUTHORIZATION: Words = &[("OS", 0), ("SEARCHGRP", 1), ("SEARCHUSR", 2), ("SRCHGRPSN", 3)];
pub const SECURE_LDAP: Words = &[("NO", 0), ("YES", 1), ("ANON", 2)];
pub const SERVICE_TYPE: Words = &[("COMMAND", 0), ("SERVER", 1)];
pub const COMMINFO_TYPE: Words = &[("MULTICAST", 1)];
pub const CCSID_AS_PUBLISHED: Words = &[("ASPUB", -4)];
pub const ENCODING: Words =
    &[("ASPUB", -1), ("NORMAL", 273), ("REVERSED", 546), ("S390", 785), ("TNS", 1041)];
pub const MULTICAST_PROPERTIES: Words =
    &[("ALL", -1), ("REPLY", 2), ("USER", 1), ("NONE", 0), ("COMPAT", -2)];
pub const HISTORY: Words = &[("NONE", 0), ("ALL", -1)];
pub const TOPIC_TYPE: Words = &[("LOCAL", 0), ("CLUSTER", 1)];
pub const CLUSTER_ROUTE: Words = &[("DIRECT", 0), ("TOPICHOST", 1)];
pub const DURABLE_PARENT: Words = &[("ASPARENT", 0), ("YES", 1), ("NO", 2)];
pub const ALLOWED_PARENT: Words = &[("ASPARENT", 0), ("DISABLED", 1), ("ENABLED", 2)];
pub const PERSISTENCE_PARENT: Words = &[("ASPARENT", -1), ("NO", 0), ("YES", 1)];
pub const PRIORITY_PARENT: Words = &[("ASPARENT", -2)];
pub const PUBLICATION_DELIVERY: Words = &[("ASPARENT", 0), ("ALL", 1), ("ALLDUR", 2), ("ALLAVAIL", 3)];
pub const SCOPE_PARENT: Words = &[("ASPARENT", 1), ("ALL", 0), ("QMGR", 4)];
pub const PROXY: Words = &[("FORCE", 1), ("FIRSTUSE", 2)];
pub const WILDCARD: Words = &[("BLOCK", 1), ("PASSTHRU", 2)];
pub const MULTICAST: Words = &[("ASPARENT", 0), ("ENABLED", 1), ("DISABLED", 2), ("ONLY", 3)];
pub const DESTINATION_CLASS: Words = &[("MANAGED", 1), ("PROVIDED", 2)];
pub const PUBSUB_PROPERTIES: Words = &[("NONE", 0), ("COMPAT", 1), ("RFH2", 2), ("MSGPROP", 3)];
pub const PUBLICATION_PRIORITY: Words = &[("ASPUB", -3), ("ASQDEF", -1)];
pub const REQUEST_ONLY: Words = &[("YES", 1), ("NO", 2)];
pub const SUBSCRIPTION_SCOPE: Words = &[("QMGR", 1), ("ALL", 2)];
pub const VARIABLE_USER: Words = &[("FIXED", 1), ("ANY", 2)];
pub const WILDCARD_SCHEME: Words = &[("CHAR", 1), ("TOPIC", 2)];
pub const DISPLAY_TYPE: Words = &[("RESOLVED", 0), ("DEFINED", 1)];
pub const SELECTOR_TYPE: Words = &[("NONE", 0), ("STANDARD", 1), ("EXTENDED", 2)];
pub const DURABLE: Words = &[("YES", 1), ("NO", 2)];
pub const SUBSCRIPTION_TYPE: Words = &[("API", 1), ("ADMIN", 2), ("PROXY", 3)];
pub const TRACE: Words = &[("QMGR", 0), ("OFF", 1), ("ON", 2), ("NONE", 3)];
pub const TRACE_PROPAGATION: Words = &[("QMGR", 0), ("MANUAL", 1), ("AUTO", 2)];
pub const RULE_TYPE: Words = &[
    ("BLOCKUSER", 1),
    ("BLOCKADDR", 2),
    ("SSLPEERMAP", 3),
    ("ADDRESSMAP", 4),
    ("USERMAP", 5),
    ("QMGRMAP", 6),
];
pub const USER_SOURCE: Words = &[("MAP", 0), ("NOACCESS", 1), ("CHANNEL", 2)];
pub const RULE_ACTION: Words = &[("ADD", 5), ("REPLACE", 6), ("REMOVE", 7), ("REMOVEALL", 8)];
pub const OBJECT_TYPE: Words = &[
    ("QUEUE", 1),
    ("NAMELIST", 2),
    ("PROCESS", 3),
    ("QMGR", 5),
    ("CHANNEL", 6),
    ("AUTHINFO", 7),
    ("TOPIC", 8),
    ("LISTENER", 11),
    ("SERVICE", 12),
    ("CLNTCONN", 1014),
    ("RQMNAME", 1017),
    ("COMMINFO", 9),
];
pub const ENTITY_TYPE: Words = &[("PRINCIPAL", 1), ("GROUP", 2)];
pub const AUTHORITY: Words = &[
    ("NONE", 0),
    ("ALTUSR", 1),
    ("BROWSE", 2),
    ("CHG", 3),
    ("CLR", 4),
    ("CONNECT", 5),
    ("CRT", 6),
    ("DLT", 7),
    ("DSP", 8),
    ("GET", 9),
    ("INQ", 10),
    ("PUT", 11),
    ("PASSALL", 12),
    ("PASSID", 13),
    ("SET", 14),
    ("SETALL", 15),
    ("SETID", 16),
    ("CTRL", 17),
    ("CTRLX", 18),
    ("PUB", 19),
    ("SUB", 20),
    ("RESUME", 21),
    ("SYSTEM", 22),
    ("ALL", -1),
    ("ALLADM", -2),
    ("ALLMQI", -3),
];
pub const CHANNEL_STATE: Words = &[
    ("INACTIVE", 0),
    ("BINDING", 1),
    ("STARTING", 2),
    ("RUNNING", 3),
    ("STOPPING", 4),
    ("RETRYING", 5),
    ("STOPPED", 6),
    ("REQUESTING", 7),
    ("PAUSED", 8),
    ("INITIALIZING", 13),
];
pub const CHANNEL_SUBSTATE: Words = &[
    ("OTHER", 0),
    ("SEND", 200),
    ("RECEIVE", 300),
    ("MQGET", 1600),
    ("MQPUT", 1500),
    ("NETCONNECT", 1250),
    ("RESYNCH", 500),
];
pub const STOP_STATE: Words = &[("INACTIVE", 0), ("STOPPED", 6)];
pub const STOP_MODE: Words = &[("FORCE", 0), ("QUIESCE", 1), ("TERMINATE", 2)];
pub const MEMBER_DEFINITION: Words = &[("CLUSSDR", 1), ("CLUSSDRA", 2), ("CLUSRCVR", 3), ("CLUSSDRB", 4)];
pub const MEMBER_TYPE: Words = &[("NORMAL", 0), ("REPOS", 1)];
pub const RESOLUTION: Words = &[("COMMIT", 1), ("BACKOUT", 2)];
pub const SECURITY_PROTOCOL: Words = &[("NONE", 0), ("TLSV12", 4), ("TLSV13", 8)];
pub const SECURITY_TYPE: Words = &[("AUTHSERV", 1), ("SSL", 2), ("CONNAUTH", 4)];
pub const SERVICE_STATE: Words = &[("STOPPED", 0), ("STARTING", 1), ("RUNNING", 2), ("STOPPING", 3)];
pub const QMGR_STATE: Words = &[("STARTING", 1), ("RUNNING", 2), ("QUIESCING", 3)];
pub const STATUS_TYPE: Words = &[("QUEUE", 1105), ("HANDLE", 1104)];
pub const CONNECTION_INFORMATION: Words = &[("CONN", 1111), ("HANDLE", 1112), ("ALL", 1113)];
pub const INPUT: Words = &[("NO", 0), ("SHARED", 1), ("EXCL", 2)];
pub const HANDLE_STATE: Words = &[("INACTIVE", 0), ("ACTIVE", 1)];
pub const UNIT_STATE: Words = &[("NONE", 0), ("ACTIVE", 1)];
pub const IGNORE_STATE: Words = &[("NO", 0), ("YES", 1)];
pub const INSTANCE_TYPE: Words = &[("CURRENT", 1011), ("SAVED", 1012)];
pub const REFRESH_TYPE: Words = &[("CONFIGEV", 1), ("PROXYSUB", 4)];
pub const RESET_TYPE: Words = &[("STATISTICS", 3)];
pub const RULE_MATCH: Words = &[("GENERIC", 0), ("RUNCHECK", 1), ("EXACT", 2), ("ALL", 3)];
pub const UNMONITORED: Words = &[("", -1)];
pub const REFRESHED_TYPE: Words = &[
    ("ALL", 1001),
    ("QUEUE", 1),
    ("NAMELIST", 2),
    ("PROCESS", 3),
    ("QMGR", 5),
    ("CHANNEL", 6),
    ("AUTHINFO", 7),
    ("TOPIC", 8),
    ("LISTENER", 11),
    ("SERVICE", 12),
];
pub const AGENT_STATE: Words = &[("NOT RUNNING", 0), ("RUNNING", 3)];
pub const STANDBY: Words = &[("NOPERMIT", 0), ("PERMIT", 1)];
pub const TOPIC_STATUS_TYPE: Words = &[("TOPIC", 1295), ("SUB", 1296), ("PUB", 1297)];
pub const PUBSUB_STATE: Words = &[("INACTIVE", 0), ("ACTIVE", 3)];
