//! The one attribute table. A row drives parsing, range checks, display, PCF, MQINQ, dumps and the
//! reference page. Keywords stand in the order that DISPLAY uses.
//!
//! A row gives the kinds it applies to, its PCF selector, its syntax and IBM MQ's default. Objects
//! are stored as their differences from these defaults, so a default is part of the store's format.

use crate::attribute::{Row, attributes, fixed, generated, live, set};
use crate::kind::masks::*;
use crate::syntax::Syntax::{Choices, Flag, Hex, Name, Names, Numbers, Secret, Text, Texts};
use crate::syntax::{COUNT, choice, number, number_or};
use crate::words::*;

attributes! {
    ACCTCONO [set(QMGR, 136, choice(ENABLED), "DISABLED")]
    ACCTINT [set(QMGR, 135, number(1, 604_800), "1800")]
    ACCTMQI [set(QMGR, 133, choice(ON_OFF), "OFF")]
    ACCTQ [set(QMGR, 134, choice(ON_OFF_NONE), "OFF"), set(LOCAL, 134, choice(ON_OFF_QMGR), "QMGR")]
    ACTCONN [live(SUBSCRIBERS | TPPUB, 7006, Text(48))]
    ACTIVREC [set(QMGR, 138, choice(RECORDING), "MSG")]
    ACTVCONO [set(QMGR, 239, choice(ENABLED), "DISABLED")]
    ACTVTRC [set(QMGR, 240, choice(ON_OFF), "OFF")]
    ADAPTER [set(LISTENER, 1519, number(0, 999_999_999), "0")]
    ADDRESS [set(MAPS, 3506, Text(264), "")]
    ADDRLIST [set(BLOCKADDR, 3566, Texts(264), "")]
    ADMIN [live(TPSTATUS, 2105, Name)]
    ADOPTCTX [set(IDPWLDAP | IDPWOS, 260, choice(YES_NO), "YES")]
    ADVCAP [fixed(QMGR, 273, choice(ENABLED), "DISABLED")]
    AFFINITY [set(CLNTCONN, 1621, choice(AFFINITY), "PREFERRED")]
    ALTDATE [live(DEFINITIONS, 2027, Text(12))]
    ALTTIME [live(DEFINITIONS, 2028, Text(8))]
    AMQPCAP [fixed(QMGR, 265, choice(YES_NO), "NO")]
    AMQPKA [set(AMQP, 1644, number_or(0, 99999, AUTO), "AUTO")]
    APPLDESC [live(QHANDLE | CONN, 3174, Text(64))]
    APPLICID [set(PROCESS, 2001, Text(256), "")]
    APPLTAG [live(QHANDLE | CONN, 3058, Text(28))]
    APPLTYPE [
        set(PROCESS, 1, number_or(0, 999_999_999, APPLICATION_TYPE), "UNIX"),
        live(QHANDLE | CONN, 1, number_or(0, 999_999_999, APPLICATION_TYPE)),
    ]
    ARCHLOG [live(QMSTATUS, 3208, Text(256))]
    ARCHSZ [live(QMSTATUS, 1416, COUNT)]
    ASTATE [live(QHANDLE, 1308, COUNT), live(CONN, 1308, COUNT)]
    AUTHENMD [set(IDPWOS, 266, choice(AUTHENTICATION), "OS")]
    AUTHEVSC [set(QMGR, 277, choice(AUTHORITY_EVENTS), "FAILURES")]
    AUTHINFO [live(AUTHINFOS, 2045, Name)]
    AUTHLIST [live(AUTHREC | ENTAUTH, 1115, Choices(AUTHORITY))]
    AUTHOREV [set(QMGR, 47, choice(ENABLED), "DISABLED")]
    AUTHORMD [set(IDPWLDAP, 263, choice(AUTHORIZATION), "OS")]
    AUTHTYPE [live(AUTHINFOS, 66, choice(AUTHINFO_TYPE))]
    BACKLOG [set(LISTENER, 1602, number(0, 999_999_999), "0"), live(LSSTATUS, 1602, COUNT)]
    BASEDNG [set(IDPWLDAP, 2132, Text(1024), "")]
    BASEDNU [set(IDPWLDAP, 2126, Text(1024), "")]
    BATCHES [live(CHSTATUS, 1537, COUNT)]
    BATCHHB [set(SENDING, 1567, number(0, 999_999), "0")]
    BATCHINT [set(SENDING, 1564, number(0, 999_999_999), "0")]
    BATCHLIM [set(SENDING, 1624, number(0, 999_999), "5000")]
    BATCHSZ [set(MESSAGE_CHANNELS, 1502, number(1, 9999), "50"), live(CHSTATUS, 1502, COUNT)]
    BATCHTIM [live(CHSTATUS, 1990, Numbers)]
    BOQNAME [set(LOCAL, 2019, Name, "")]
    BOTHRESH [set(LOCAL, 22, number(0, 999_999_999), "0")]
    BRIDGE [set(COMMINFO, 233, choice(ENABLED), "ENABLED")]
    BROWSE [live(QHANDLE, 1102, choice(YES_NO))]
    BUFSRCVD [live(CHSTATUS, 1539, COUNT)]
    BUFSSENT [live(CHSTATUS, 1538, COUNT)]
    BYTSRCVD [live(CHSTATUS, 1536, COUNT)]
    BYTSSENT [live(CHSTATUS, 1535, COUNT)]
    CAPEXPRY [
        set(QUEUES, 276, number_or(1, 999_999_999, NOLIMIT), "NOLIMIT"),
        set(TOPIC, 276, number_or(1, 999_999_999, NOLIMIT_PARENT), "ASPARENT"),
        live(TPSTATUS, 276, number_or(1, 999_999_999, NOLIMIT)),
    ]
    CCSID [
        set(QMGR, 2, number(1, 65535), "1208"),
        set(COMMINFO, 2, number_or(1, 65535, CCSID_AS_PUBLISHED), "ASPUB"),
    ]
    CERTLABL [set(RECEIVING | QMGR | AMQP | SDR | SVR | SVRCONN | CLNTCONN, 2121, Text(64), "")]
    CERTVPOL [set(QMGR, 252, choice(CERTIFICATE_POLICY), "ANY")]
    CHAD [set(QMGR, 55, choice(ENABLED), "DISABLED")]
    CHADEV [set(QMGR, 56, choice(ENABLED), "DISABLED")]
    CHADEXIT [set(QMGR, 2026, Text(128), "")]
    CHANNEL [live(CHANNELS | QHANDLE | CONN | CHSTATUS | MEMBER, 3501, Text(20))]
    CHCKCLNT [
        set(IDPWLDAP, 258, choice(PASSWORD_CHECK), "REQUIRED"),
        set(IDPWOS, 258, choice(PASSWORD_CHECK), "REQDADM"),
        set(MAPS, 258, choice(RULE_PASSWORD_CHECK), "ASQMGR"),
    ]
    CHCKLOCL [set(IDPWLDAP | IDPWOS, 257, choice(PASSWORD_CHECK), "OPTIONAL")]
    CHINIT [live(QMSTATUS, 1232, choice(SERVICE_STATE))]
    CHLAUTH [set(QMGR, 248, choice(ENABLED), "ENABLED"), live(RULES, 3501, Text(20))]
    CHLEV [set(QMGR, 73, choice(CHANNEL_EVENTS), "DISABLED")]
    CHLTYPE [live(CHANNELS | CHSTATUS, 1511, choice(CHANNEL_TYPE))]
    CHSTADA [live(CHSTATUS, 3529, Text(12))]
    CHSTATI [live(CHSTATUS, 3528, Text(8))]
    CLASSGRP [set(IDPWLDAP, 2133, Text(128), "")]
    CLASSUSR [set(IDPWLDAP, 2128, Text(128), "")]
    CLUSNL [set(QALIAS | QLOCAL | QREMOTE | CLUSRCVR | CLUSSDR, 2030, Name, "")]
    CLUSQMGR [live(MEMBER, 2031, Name)]
    CLUSTER [
        set(QALIAS | QLOCAL | QREMOTE | CLUSRCVR | CLUSSDR | TOPIC, 2029, Name, ""),
        live(MEMBER, 2029, Name),
    ]
    CLCHNAME [set(LOCAL, 2124, Text(20), "")]
    CLIENTID [live(CONN, 3564, Text(256))]
    CLNTUSER [set(USERMAP, 3567, Text(1024), "")]
    CLNTWGHT [set(CLNTCONN, 1620, number(0, 99), "0")]
    CLROUTE [set(TOPIC, 255, choice(CLUSTER_ROUTE), "DIRECT")]
    CLWLDATA [set(QMGR, 2034, Text(32), "")]
    CLWLEXIT [set(QMGR, 2033, Text(128), "")]
    CLWLLEN [set(QMGR, 58, number(0, 104_857_600), "100")]
    CLWLMRUC [set(QMGR, 97, number(1, 999_999_999), "999999999")]
    CLWLPRTY [
        set(QALIAS | QLOCAL | QREMOTE, 96, number(0, 9), "0"),
        set(CLUSRCVR | CLUSSDR, 1578, number(0, 9), "0"),
    ]
    CLWLRANK [
        set(QALIAS | QLOCAL | QREMOTE, 95, number(0, 9), "0"),
        set(CLUSRCVR | CLUSSDR, 1577, number(0, 9), "0"),
    ]
    CLWLUSEQ [set(QMGR, 98, choice(USE_QUEUE), "LOCAL"), set(QLOCAL, 98, choice(USE_QUEUE_QMGR), "QMGR")]
    CLWLWGHT [set(CLUSRCVR | CLUSSDR, 1579, number(1, 99), "50")]
    CMDEV [set(QMGR, 99, choice(COMMAND_EVENTS), "DISABLED")]
    CMDLEVEL [fixed(QMGR, 31, number(0, 999_999_999), "940")]
    CMDSERV [live(QMSTATUS, 1233, choice(SERVICE_STATE))]
    COMMANDQ [fixed(QMGR, 2003, Name, "SYSTEM.ADMIN.COMMAND.QUEUE")]
    COMMANDS [set(LISTENER, 1520, number(0, 999_999_999), "0")]
    COMMEV [set(COMMINFO, 232, choice(CHANNEL_EVENTS), "DISABLED")]
    COMMINFO [set(TOPIC, 2110, Name, ""), live(COMMINFO, 2110, Name)]
    COMPHDR [
        set(MESSAGE_CHANNELS | SVRCONN | CLNTCONN, 1575, Choices(HEADER_COMPRESSION), "NONE"),
        live(CHSTATUS, 1575, Choices(HEADER_COMPRESSION)),
    ]
    COMPMSG [
        set(MESSAGE_CHANNELS | SVRCONN | CLNTCONN, 1576, Choices(COMPRESSION), "NONE"),
        live(CHSTATUS, 1576, Choices(COMPRESSION)),
    ]
    COMPRATE [live(CHSTATUS, 1611, Numbers)]
    COMPTIME [live(CHSTATUS, 1612, Numbers)]
    CONFIGEV [set(QMGR, 51, choice(ENABLED), "DISABLED")]
    CONN [live(CONN | CONNHANDLE, 7006, Text(48))]
    CONNAME [
        set(SENDING | RQSTR | CLNTCONN, 3506, Text(264), ""),
        set(IDPWLDAP | CRLLDAP, 2053, Text(264), ""),
        live(QHANDLE | CONN | CHSTATUS | MEMBER, 3506, Text(264)),
    ]
    CONNAUTH [set(QMGR, 2125, Name, "SYSTEM.DEFAULT.AUTHINFO.IDPWOS")]
    CONNOPTS [live(CONN, 1108, COUNT)]
    CONNS [live(QMSTATUS, 1230, COUNT)]
    CONNTAG [live(CONN, 7038, Hex(24))]
    CONTROL [
        set(LISTENER, 1601, choice(CONTROL), "MANUAL"),
        set(SERVICE, 139, choice(CONTROL), "MANUAL"),
        live(LSSTATUS, 1601, choice(CONTROL)),
        live(SVSTATUS, 139, choice(CONTROL)),
    ]
    CONVERT [set(SENDING, 1515, choice(YES_NO), "NO")]
    CRDATE [live(LOCAL | QMGR | SUB, 2004, Text(12))]
    CRTIME [live(LOCAL | QMGR | SUB, 2005, Text(8))]
    CURDEPTH [live(QLOCAL | QSTATUS, 3, COUNT)]
    CURFSIZE [live(QSTATUS, 1437, COUNT)]
    CURLUWID [live(CHSTATUS, 3532, Text(256))]
    CURMAXFS [live(QSTATUS, 1438, COUNT)]
    CURMSGS [live(CHSTATUS, 1531, COUNT)]
    CURRENT [live(CHSTATUS, 1523, choice(INSTANCE_TYPE))]
    CURRLOG [live(QMSTATUS, 3071, Text(256))]
    CURSEQNO [live(CHSTATUS, 1532, COUNT)]
    CURSHCNV [live(CHSTATUS, 1617, COUNT)]
    CUSTOM [set(RULES | QUEUES | QMGR | TOPIC, 2119, Text(128), "")]
    DATFSSZ [live(QMSTATUS, 1450, COUNT)]
    DATFSUSE [live(QMSTATUS, 1449, COUNT)]
    DATPATH [live(QMSTATUS, 3212, Text(256))]
    DEADQ [set(QMGR, 2006, Name, "")]
    DEFBIND [set(QALIAS | QLOCAL | QREMOTE, 61, choice(BIND), "OPEN")]
    DEFCLXQ [set(QMGR, 250, choice(CLUSTER_XMITQ), "SCTQ")]
    DEFPRESP [
        set(QUEUES, 184, choice(RESPONSE), "SYNC"),
        set(TOPIC, 184, choice(RESPONSE_PARENT), "ASPARENT"),
        live(TPSTATUS, 184, choice(RESPONSE)),
    ]
    DEFPRTY [
        set(QUEUES, 6, number(0, 9), "0"),
        set(TOPIC, 6, number_or(0, 9, PRIORITY_PARENT), "ASPARENT"),
        live(TPSTATUS, 6, COUNT),
    ]
    DEFPSIST [
        set(QUEUES, 5, choice(YES_NO), "NO"),
        set(TOPIC, 185, choice(PERSISTENCE_PARENT), "ASPARENT"),
        live(TPSTATUS, 185, choice(YES_NO)),
    ]
    DEFREADA [set(LOCAL | QALIAS, 188, choice(READ_AHEAD), "NO")]
    DEFRECON [set(CLNTCONN, 1640, choice(RECONNECT), "NO")]
    DEFSOPT [set(QLOCAL, 4, choice(SHARE_OPTION), "SHARED"), set(QMODEL, 4, choice(SHARE_OPTION), "EXCL")]
    DEFTYPE [
        fixed(QLOCAL, 7, choice(DEFINITION_TYPE), "PREDEFINED"),
        set(QMODEL, 7, choice(MODEL_TYPE), "TEMPDYN"),
        fixed(MEMBER, 1084, choice(MEMBER_DEFINITION), "CLUSRCVR"),
    ]
    DEFXMITQ [set(QMGR, 2025, Name, "")]
    DESCR [
        set(QMGR, 2014, Text(64), ""),
        set(QUEUES, 2013, Text(64), ""),
        set(NAMELIST, 2009, Text(64), ""),
        set(PROCESS, 2011, Text(64), ""),
        set(CHANNELS, 3502, Text(64), ""),
        set(AUTHINFOS, 2046, Text(64), ""),
        set(LISTENER, 3555, Text(64), ""),
        set(SERVICE, 2078, Text(64), ""),
        set(COMMINFO, 2111, Text(64), ""),
        set(TOPIC, 2093, Text(64), ""),
        set(RULES, 2118, Text(64), ""),
        live(LSSTATUS, 3555, Text(64)),
        live(SVSTATUS, 2078, Text(64)),
    ]
    DEST [set(SUB, 3154, Name, ""), live(CONNHANDLE, 3154, Text(256))]
    DESTCLAS [set(SUB, 1273, choice(DESTINATION_CLASS), "PROVIDED")]
    DESTCORL [generated(SUB, 7015, Hex(24))]
    DESTQMGR [set(SUB, 3153, Name, ""), live(CONNHANDLE, 3153, Text(256))]
    DISCARDS [live(QMSTATUS, 1999, COUNT)]
    DISCINT [set(SENDING, 1503, number(0, 999_999), "6000"), set(SVRCONN, 1503, number(0, 999_999), "0")]
    DISTL [fixed(QMGR, 34, choice(YES_NO), "YES"), set(LOCAL, 34, choice(YES_NO), "NO")]
    DISTYPE [fixed(SUB, 262, choice(DISPLAY_TYPE), "DEFINED")]
    DOUBTSEQ [live(CHSTATUS, 3990, Texts(24))]
    DURABLE [fixed(SUB, 1274, choice(DURABLE), "YES"), live(SUBSCRIBERS, 1274, choice(DURABLE))]
    DURSUB [set(TOPIC, 175, choice(DURABLE_PARENT), "ASPARENT"), live(TPSTATUS, 175, choice(DURABLE))]
    ENCODING [set(COMMINFO, 1243, choice(ENCODING), "ASPUB")]
    ENTITY [live(AUTHREC | ENTAUTH, 3068, Text(1024))]
    ENTTYPE [live(AUTHREC | ENTAUTH, 1118, choice(ENTITY_TYPE))]
    ENVRDATA [set(PROCESS, 2007, Text(128), "")]
    EXITTIME [live(CHSTATUS, 1606, Numbers)]
    EXPIRY [set(SUB, 1244, number_or(0, 999_999_999, UNLIMITED), "UNLIMITED")]
    EXTCONN [live(CONN, 0, Text(32))]
    EXTURID [live(CONN, 7005, Hex(24))]
    FAILDLAY [set(IDPWLDAP | IDPWOS, 259, number(0, 60), "1")]
    FINDGRP [set(IDPWLDAP, 2135, Text(128), "")]
    GET [set(LOCAL | QALIAS, 9, choice(INHIBITED), "ENABLED")]
    GRPADDR [set(COMMINFO, 3562, Text(264), "239.0.0.0")]
    GRPFIELD [set(IDPWLDAP, 2134, Text(128), "")]
    HARDENBO [set(LOCAL, 8, Flag, "YES")]
    HBINT [
        set(MESSAGE_CHANNELS | SVRCONN | CLNTCONN, 1563, number(0, 999_999), "300"),
        live(CHSTATUS, 1563, COUNT),
    ]
    HIQDEPTH [live(QSTATUS, 36, COUNT)]
    HOSTNAME [live(QMSTATUS, 3191, Text(256))]
    HSTATE [live(QHANDLE | CONNHANDLE, 1028, choice(HANDLE_STATE))]
    IMGINTVL [set(QMGR, 269, number_or(1, 999_999_999, OFF), "60")]
    IMGLOGLN [set(QMGR, 270, number_or(1, 999_999_999, OFF), "OFF")]
    IMGRCOVO [set(QMGR, 271, choice(YES_NO), "YES")]
    IMGRCOVQ [set(QMGR, 272, choice(YES_NO), "YES"), set(LOCAL, 272, choice(YES_NO_QMGR), "QMGR")]
    IMGSCHED [set(QMGR, 268, choice(SCHEDULE), "MANUAL")]
    INDOUBT [live(CHSTATUS, 1528, choice(YES_NO))]
    INHIBTEV [set(QMGR, 48, choice(ENABLED), "DISABLED")]
    INITKEY [set(QMGR, 2054, Secret(256), "")]
    INITQ [set(LOCAL, 2008, Name, "")]
    INPUT [live(QHANDLE, 1098, choice(INPUT))]
    INQUIRE [live(QHANDLE, 1101, choice(YES_NO))]
    INSTDESC [live(QMSTATUS, 2115, Text(256))]
    INSTNAME [live(QMSTATUS, 2116, Text(256))]
    INSTPATH [live(QMSTATUS, 2117, Text(256))]
    IPADDR [set(LISTENER, 3552, Text(48), ""), live(LSSTATUS, 3552, Text(48))]
    IPADDRV [set(QMGR, 93, choice(IP_VERSION), "IPV4")]
    IPPROCS [fixed(QLOCAL, 17, number(0, 999_999_999), "0"), live(QSTATUS, 17, COUNT)]
    JOBNAME [live(CHSTATUS, 3530, Text(28))]
    KAINT [
        set(MESSAGE_CHANNELS | SVRCONN | CLNTCONN, 1566, number_or(0, 99999, AUTO), "AUTO"),
        live(CHSTATUS, 1566, COUNT),
    ]
    KEYRPWD [set(QMGR, 2055, Secret(256), "")]
    LASTERR [live(CHSTATUS, 3999, Text(1024))]
    LDAPCONN [live(QMSTATUS, 1409, COUNT)]
    LDAPPWD [set(IDPWLDAP | CRLLDAP, 2048, Secret(256), "")]
    LDAPUSER [set(IDPWLDAP | CRLLDAP, 2047, Text(256), "")]
    LGETDATE [live(QSTATUS, 3130, Text(12))]
    LGETTIME [live(QSTATUS, 3131, Text(8))]
    LISTENER [live(LISTENER | LSSTATUS, 3554, Name)]
    LMSGDATE [live(SUBSCRIBERS, 3168, Text(12))]
    LMSGTIME [live(SUBSCRIBERS, 3167, Text(8))]
    LOCALEV [set(QMGR, 49, choice(ENABLED), "DISABLED")]
    LOCLADDR [set(SENDING | AMQP | RQSTR | CLNTCONN, 3520, Text(48), ""), live(CHSTATUS, 3520, Text(48))]
    LOCLNAME [set(LISTENER, 3521, Text(48), "")]
    LOGGEREV [set(QMGR, 94, choice(ENABLED), "DISABLED")]
    LOGINUSE [live(QMSTATUS, 1420, COUNT)]
    LOGPATH [live(QMSTATUS, 3074, Text(256))]
    LOGTYPE [live(QMSTATUS, 1456, COUNT)]
    LOGUTIL [live(QMSTATUS, 1421, COUNT)]
    LONGRTS [live(CHSTATUS, 1540, COUNT)]
    LONGRTY [set(SENDING, 1507, number(0, 999_999_999), "999999999")]
    LONGTMR [set(SENDING, 1506, number(0, 999_999_999), "1200")]
    LPUBDATE [live(TPPUB, 3161, Text(12))]
    LPUBTIME [live(TPPUB, 3162, Text(8))]
    LPUTDATE [live(QSTATUS, 3128, Text(12))]
    LPUTTIME [live(QSTATUS, 3129, Text(8))]
    LSTLUWID [live(CHSTATUS, 3531, Text(256))]
    LSTMSGDA [live(CHSTATUS, 3525, Text(12))]
    LSTMSGTI [live(CHSTATUS, 3524, Text(8))]
    LSTSEQNO [live(CHSTATUS, 1529, COUNT)]
    MARKINT [set(QMGR, 68, number_or(0, 999_999_999, NOLIMIT), "5000")]
    MAXDEPTH [set(LOCAL, 15, number(0, 999_999_999), "5000")]
    MAXFSIZE [set(LOCAL, 274, number_or(20, 267_386_880, DEFAULT), "DEFAULT")]
    MAXHANDS [set(QMGR, 11, number(0, 999_999_999), "256")]
    MAXINST [set(AMQP | SVRCONN, 1618, number(0, 999_999_999), "999999999")]
    MAXINSTC [set(SVRCONN, 1619, number(0, 999_999_999), "999999999")]
    MAXMSGL [
        set(QMGR, 13, number(32768, 104_857_600), "4194304"),
        set(LOCAL, 13, number(0, 104_857_600), "4194304"),
        set(CHANNELS, 1510, number(0, 104_857_600), "4194304"),
        live(CHSTATUS, 1510, COUNT),
    ]
    MAXPROPL [set(QMGR, 192, number_or(0, 104_857_600, NOLIMIT), "NOLIMIT")]
    MAXPRTY [fixed(QMGR, 14, number(0, 9), "9")]
    MAXSHCNV [live(CHSTATUS, 1616, COUNT)]
    MAXUMSGS [set(QMGR, 33, number(1, 999_999_999), "10000")]
    MCANAME [set(SENDING | RQSTR, 3507, Text(20), "")]
    MCAST [set(TOPIC, 176, choice(MULTICAST), "ASPARENT"), live(TPSTATUS, 176, choice(MULTICAST))]
    MCASTAT [live(CHSTATUS, 1542, choice(AGENT_STATE))]
    MCATYPE [
        set(CLUSRCVR | CLUSSDR, 1517, choice(AGENT_TYPE), "THREAD"),
        set(RQSTR | SDR | SVR, 1517, choice(AGENT_TYPE), "PROCESS"),
    ]
    MCAUSER [
        set(MESSAGE_CHANNELS | MAPS | AMQP | SVRCONN, 3527, Text(64), ""),
        live(CHSTATUS, 3527, Text(64)),
    ]
    MCHBINT [set(COMMINFO, 1628, number(0, 999_999), "2000")]
    MCPROP [set(COMMINFO, 1626, choice(MULTICAST_PROPERTIES), "ALL")]
    MDURMDL [set(TOPIC, 2096, Name, ""), live(TPSTATUS, 2096, Name)]
    MEDIALOG [live(QSTATUS, 3073, Text(24)), live(QMSTATUS, 3073, Text(256))]
    MEDIASZ [live(QMSTATUS, 1417, COUNT)]
    MNDURMDL [set(TOPIC, 2097, Name, ""), live(TPSTATUS, 2097, Name)]
    MODENAME [set(SENDING | RQSTR | CLNTCONN, 3503, Text(8), "")]
    MONACLS [set(QMGR, 124, choice(LEVEL_QMGR), "QMGR")]
    MONCHL [
        set(QMGR, 122, choice(LEVEL_NONE), "OFF"),
        set(MESSAGE_CHANNELS | SVRCONN, 122, choice(LEVEL_QMGR), "QMGR"),
        live(CHSTATUS, 122, choice(LEVEL_QMGR)),
    ]
    MONINT [set(COMMINFO, 81, number(0, 999_999_999), "60")]
    MONQ [
        set(QMGR, 123, choice(LEVEL_NONE), "OFF"),
        set(LOCAL, 123, choice(LEVEL_QMGR), "QMGR"),
        live(QSTATUS, 123, choice(LEVEL_QMGR)),
    ]
    MRDATA [set(RECEIVING, 3535, Text(32), "")]
    MREXIT [set(RECEIVING, 3534, Text(128), "")]
    MRRTY [set(RECEIVING, 1544, number(0, 999_999_999), "10")]
    MRTMR [set(RECEIVING, 1545, number(0, 999_999_999), "1000")]
    MSGAGE [live(QSTATUS, 1227, number_or(0, 999_999_999, UNMONITORED))]
    MSGDATA [set(MESSAGE_CHANNELS, 3514, Texts(32), "")]
    MSGDLVSQ [set(LOCAL, 16, choice(DELIVERY), "PRIORITY")]
    MSGEXIT [set(MESSAGE_CHANNELS, 3509, Texts(128), "")]
    MSGHIST [set(COMMINFO, 1625, number(0, 999_999_999), "100")]
    MSGS [live(CHSTATUS, 1534, COUNT)]
    MSGSIN [live(QSTATUS, 37, COUNT)]
    MSGSOUT [live(QSTATUS, 38, COUNT)]
    NAMCOUNT [fixed(NAMELIST, 19, number(0, 999_999_999), "0")]
    NAMELIST [live(NAMELIST, 2010, Name)]
    NAMES [set(NAMELIST, 2020, Names, "")]
    NESTGRP [set(IDPWLDAP, 264, choice(YES_NO), "NO")]
    NETPRTY [set(CLUSRCVR, 1565, number(0, 9), "0")]
    TRIGGER [set(LOCAL, 24, Flag, "NO")]
    NETTIME [live(CHSTATUS, 1605, Numbers)]
    NPMCLASS [set(LOCAL, 78, choice(NPM_CLASS), "NORMAL")]
    NPMSGDLV [
        set(TOPIC, 196, choice(PUBLICATION_DELIVERY), "ASPARENT"),
        live(TPSTATUS, 196, choice(PUBLICATION_DELIVERY)),
    ]
    NPMSPEED [set(MESSAGE_CHANNELS, 1562, choice(NPM_SPEED), "FAST"), live(CHSTATUS, 1562, choice(NPM_SPEED))]
    NSUBHIST [set(COMMINFO, 1627, choice(HISTORY), "NONE")]
    NTBNAMES [set(LISTENER, 1513, number(0, 999_999_999), "0")]
    NUMMSGS [live(SUBSCRIBERS, 1290, COUNT)]
    NUMPUBS [live(TPPUB, 1304, COUNT)]
    OBJNAME [live(CONNHANDLE, 3046, Name), live(ENTAUTH, 3046, Text(48))]
    OBJTYPE [live(AUTHREC | ENTAUTH | CONNHANDLE, 1016, choice(OBJECT_TYPE))]
    OCSPURL [set(OCSP, 2109, Text(256), "")]
    OPENOPTS [live(CONNHANDLE, 1022, COUNT)]
    OPPROCS [fixed(QLOCAL, 18, number(0, 999_999_999), "0"), live(QSTATUS, 18, COUNT)]
    OTELPCTL [
        set(QMGR, 279, choice(TRACE_PROPAGATION), "MANUAL"),
        set(QUEUES, 279, choice(TRACE_PROPAGATION), "QMGR"),
    ]
    OTELTRAC [set(QMGR, 278, choice(TRACE), "OFF"), set(QUEUES, 278, choice(TRACE), "QMGR")]
    OUTPUT [live(QHANDLE, 1099, choice(YES_NO))]
    PARENT [set(QMGR, 2102, Name, "")]
    PASSWORD [set(CLUSSDR | RQSTR | SDR | SVR | CLNTCONN, 3518, Secret(12), "")]
    PERFMEV [set(QMGR, 53, choice(ENABLED), "DISABLED")]
    PID [live(QHANDLE | CONN | LSSTATUS | SVSTATUS, 1024, COUNT)]
    PLATFORM [fixed(QMGR, 32, choice(PLATFORM), "UNIX")]
    PMSGDLV [
        set(TOPIC, 195, choice(PUBLICATION_DELIVERY), "ASPARENT"),
        live(TPSTATUS, 195, choice(PUBLICATION_DELIVERY)),
    ]
    PORT [
        set(AMQP, 1522, number(0, 65535), "5672"),
        set(LISTENER, 1522, number(0, 65535), "0"),
        set(COMMINFO, 1522, number(0, 65535), "1414"),
        live(LSSTATUS, 1522, COUNT),
    ]
    PROCESS [set(LOCAL, 2012, Name, ""), live(PROCESS, 2012, Name)]
    PROFILE [live(AUTHREC, 3067, Text(48))]
    PROPCTL [
        set(LOCAL | QALIAS, 190, choice(PROPERTIES), "COMPAT"),
        set(SENDING, 190, choice(CHANNEL_PROPERTIES), "COMPAT"),
    ]
    PROXYSUB [set(TOPIC, 199, choice(PROXY), "FIRSTUSE")]
    PSCLUS [set(QMGR, 249, choice(ENABLED), "ENABLED")]
    PSMODE [set(QMGR, 187, choice(PUBSUB_MODE), "ENABLED")]
    PSNPMSG [set(QMGR, 203, choice(UNDELIVERED), "DISCARD")]
    PSNPRES [set(QMGR, 205, choice(UNDELIVERED_RESPONSE), "NORMAL")]
    PSPROP [set(SUB, 1271, choice(PUBSUB_PROPERTIES), "MSGPROP")]
    PSRTYCNT [set(QMGR, 206, number(0, 999_999_999), "5")]
    PSSYNCPT [set(QMGR, 207, choice(PUBSUB_SYNCPOINT), "IFPER")]
    PUB [set(TOPIC, 181, choice(ALLOWED_PARENT), "ASPARENT"), live(TPSTATUS, 181, choice(ALLOWED_PARENT))]
    PUBACCT [set(SUB, 7010, Hex(32), "")]
    PUBAPPID [set(SUB, 3135, Text(32), "")]
    PUBCOUNT [live(TPSTATUS, 215, COUNT)]
    PUBPRTY [set(SUB, 1283, number_or(0, 9, PUBLICATION_PRIORITY), "ASPUB")]
    PUBSCOPE [set(TOPIC, 219, choice(SCOPE_PARENT), "ASPARENT"), live(TPSTATUS, 219, choice(SCOPE_PARENT))]
    PUT [set(QUEUES, 10, choice(INHIBITED), "ENABLED")]
    PUTAUT [set(RECEIVING, 1508, choice(PUT_AUTHORITY), "DEF")]
    QDEPTHHI [set(LOCAL, 40, number(0, 100), "80")]
    QDEPTHLO [set(LOCAL, 41, number(0, 100), "20")]
    QDPHIEV [set(LOCAL, 43, choice(ENABLED), "DISABLED")]
    QDPLOEV [set(LOCAL, 44, choice(ENABLED), "DISABLED")]
    QDPMAXEV [set(LOCAL, 42, choice(ENABLED), "ENABLED")]
    QMFSSZ [live(QMSTATUS, 1465, COUNT)]
    QMFSUSE [live(QMSTATUS, 1464, COUNT)]
    QMID [live(QMGR | MEMBER, 2032, Text(48))]
    QMNAME [
        set(CLNTCONN, 2015, Text(48), ""),
        live(QMGR | QMSTATUS | PUBSUB, 2015, Name),
        set(QMGRMAP, 2017, Text(48), ""),
    ]
    QMTYPE [live(MEMBER, 1085, choice(MEMBER_TYPE))]
    QMURID [live(QHANDLE, 7009, Hex(24)), live(CONN, 7009, Hex(24))]
    QSVCIEV [set(LOCAL, 46, choice(SERVICE_EVENTS), "NONE")]
    QSVCINT [set(LOCAL, 54, number(0, 999_999_999), "999999999")]
    QTIME [live(QSTATUS, 1226, Numbers)]
    QUEUE [live(QUEUES | QSTATUS | QHANDLE, 2016, Name)]
    RAPPLTAG [live(CHSTATUS, 3548, Text(256))]
    RCVDATA [set(MESSAGE_CHANNELS | SVRCONN | CLNTCONN, 3516, Texts(32), "")]
    RCVEXIT [set(MESSAGE_CHANNELS | SVRCONN | CLNTCONN, 3511, Texts(128), "")]
    READA [live(CONNHANDLE, 189, COUNT)]
    RECLOG [live(QMSTATUS, 3072, Text(256))]
    RECSZ [live(QMSTATUS, 1418, COUNT)]
    REMOTEEV [set(QMGR, 50, choice(ENABLED), "DISABLED")]
    REPOS [set(QMGR, 2035, Name, "")]
    REPOSNL [set(QMGR, 2036, Name, "")]
    REQONLY [set(SUB, 1280, choice(REQUEST_ONLY), "NO")]
    RESETINT [live(QSTATUS, 35, COUNT)]
    RESETSEQ [fixed(MESSAGE_CHANNELS, 1623, number_or(1, 999_999_999, NO), "NO")]
    RESMDATE [live(SUBSCRIBERS, 2098, Text(12))]
    RESMTIME [live(SUBSCRIBERS, 2099, Text(8))]
    RETAINED [live(TPSTATUS, 1300, choice(YES_NO))]
    RETINTVL [set(LOCAL, 21, number(0, 999_999_999), "999999999")]
    REUSESZ [live(QMSTATUS, 1419, COUNT)]
    REVDNS [set(QMGR, 254, choice(INHIBITED), "ENABLED")]
    RNAME [set(QREMOTE, 2018, Name, "")]
    ROUTEREC [set(QMGR, 137, choice(RECORDING), "MSG")]
    RPRODUCT [live(CHSTATUS, 3561, Text(256))]
    RQMNAME [set(QREMOTE, 2017, Name, ""), live(CHSTATUS, 2017, Name)]
    RVERSION [live(CHSTATUS, 3560, Text(256))]
    SCHINIT [set(QMGR, 119, choice(QMGR_CONTROL), "QMGR")]
    SCMDSERV [set(QMGR, 120, choice(QMGR_CONTROL), "QMGR")]
    SCOPE [set(QALIAS | QLOCAL | QREMOTE, 45, choice(SCOPE), "QMGR")]
    SCYDATA [set(MESSAGE_CHANNELS | SVRCONN | CLNTCONN, 3513, Text(32), "")]
    SCYEXIT [set(MESSAGE_CHANNELS | SVRCONN | CLNTCONN, 3508, Text(128), "")]
    SECCOMM [set(IDPWLDAP, 261, choice(SECURE_LDAP), "NO")]
    SECPROT [live(CHSTATUS, 1645, choice(SECURITY_PROTOCOL))]
    SELECTOR [set(SUB, 3160, Text(10240), "")]
    SELTYPE [fixed(SUB, 1321, choice(SELECTOR_TYPE), "NONE")]
    SENDDATA [set(MESSAGE_CHANNELS | SVRCONN | CLNTCONN, 3515, Texts(32), "")]
    SENDEXIT [set(MESSAGE_CHANNELS | SVRCONN | CLNTCONN, 3510, Texts(128), "")]
    SEQWRAP [set(MESSAGE_CHANNELS, 1509, number(100, 999_999_999), "999999999")]
    SERVICE [live(SERVICE | SVSTATUS, 2077, Name)]
    SERVTYPE [set(SERVICE, 121, choice(SERVICE_TYPE), "COMMAND"), live(SVSTATUS, 121, choice(SERVICE_TYPE))]
    SESSIONS [set(LISTENER, 1518, number(0, 999_999_999), "0")]
    SET [live(QHANDLE, 1100, choice(YES_NO))]
    SHARE [set(QLOCAL, 23, Flag, "YES"), set(QMODEL, 23, Flag, "NO")]
    SHARECNV [set(SVRCONN | CLNTCONN, 1615, number(0, 999_999_999), "10")]
    SHORTRTS [live(CHSTATUS, 1541, COUNT)]
    SHORTRTY [set(SENDING, 1505, number(0, 999_999_999), "10")]
    SHORTTMR [set(SENDING, 1504, number(0, 999_999_999), "60")]
    SHORTUSR [set(IDPWLDAP, 2127, Text(128), "")]
    SOCKET [set(LISTENER, 1521, number(0, 999_999_999), "0")]
    SPLCAP [fixed(QMGR, 251, choice(ENABLED), "DISABLED")]
    SSLCAUTH [set(RECEIVING | AMQP | SVR | SVRCONN, 1568, choice(CLIENT_CERTIFICATE), "REQUIRED")]
    SSLCERTI [set(SSLPEERMAP, 2130, Text(256), ""), live(CHSTATUS, 3550, Text(256))]
    SSLCERTU [live(CHSTATUS, 3549, Text(256))]
    SSLCIPH [set(CHANNELS, 3544, Text(64), ""), live(CHSTATUS, 3544, Text(64))]
    SSLCRLNL [set(QMGR, 2050, Name, "")]
    SSLCRYP [set(QMGR, 2051, Secret(256), "")]
    SSLEV [set(QMGR, 75, choice(ENABLED), "DISABLED")]
    SSLFIPS [set(QMGR, 92, choice(YES_NO), "NO")]
    SSLKEYDA [live(CHSTATUS, 3558, Text(256))]
    SSLKEYR [set(QMGR, 2049, Text(256), "")]
    SSLKEYTI [live(CHSTATUS, 3559, Text(256))]
    SSLPEER [set(CHANNELS | SSLPEERMAP, 3545, Text(1024), ""), live(CHSTATUS, 3547, Text(256))]
    SSLRKEYC [set(QMGR, 76, number(0, 999_999_999), "0")]
    SSLRKEYS [live(CHSTATUS, 1610, COUNT)]
    STANDBY [live(QMSTATUS, 1325, choice(STANDBY))]
    STARTARG [set(SERVICE, 2080, Text(255), ""), live(SVSTATUS, 2080, Text(255))]
    STARTCMD [set(SERVICE, 2079, Text(255), ""), live(SVSTATUS, 2079, Text(255))]
    STARTDA [live(LSSTATUS, 3556, Text(12)), live(SVSTATUS, 3144, Text(12)), live(QMSTATUS, 3175, Text(12))]
    STARTTI [live(LSSTATUS, 3557, Text(8)), live(SVSTATUS, 3145, Text(8)), live(QMSTATUS, 3176, Text(8))]
    STATACLS [set(QMGR, 130, choice(LEVEL_QMGR), "QMGR")]
    STATCHL [
        set(QMGR, 129, choice(LEVEL_NONE), "OFF"),
        set(MESSAGE_CHANNELS, 129, choice(LEVEL_QMGR), "QMGR"),
        live(CHSTATUS, 129, choice(LEVEL_QMGR)),
    ]
    STATINT [set(QMGR, 131, number(1, 604_800), "1800")]
    STATMQI [set(QMGR, 127, choice(ON_OFF), "OFF")]
    STATQ [set(QMGR, 128, choice(ON_OFF_NONE), "OFF"), set(LOCAL, 128, choice(ON_OFF_QMGR), "QMGR")]
    STATUS [
        live(CHSTATUS, 1527, choice(CHANNEL_STATE)),
        fixed(MEMBER, 1527, choice(CHANNEL_STATE), "INACTIVE"),
        live(LSSTATUS, 1599, choice(SERVICE_STATE)),
        live(SVSTATUS, 1260, choice(SERVICE_STATE)),
        live(QMSTATUS, 1149, choice(QMGR_STATE)),
        live(PUBSUB, 1311, choice(PUBSUB_STATE)),
    ]
    STDERR [set(SERVICE, 2084, Text(255), ""), live(SVSTATUS, 2084, Text(255))]
    STDOUT [set(SERVICE, 2083, Text(255), ""), live(SVSTATUS, 2083, Text(255))]
    STOPARG [set(SERVICE, 2082, Text(255), ""), live(SVSTATUS, 2082, Text(255))]
    STOPCMD [set(SERVICE, 2081, Text(255), ""), live(SVSTATUS, 2081, Text(255))]
    STOPREQ [live(CHSTATUS, 1543, choice(YES_NO))]
    STREAMQ [set(LOCAL, 2138, Name, "")]
    STRMQOS [set(LOCAL, 275, choice(STREAM_QUALITY), "BESTEF")]
    STRSTPEV [set(QMGR, 52, choice(ENABLED), "ENABLED")]
    SUB [
        set(TOPIC, 182, choice(ALLOWED_PARENT), "ASPARENT"),
        live(SUB | SBSTATUS, 3152, Text(10240)),
        live(TPSTATUS, 182, choice(ALLOWED_PARENT)),
    ]
    SUBCOUNT [live(TPSTATUS | PUBSUB, 204, COUNT)]
    SUBID [live(SUB | SUBSCRIBERS | CONNHANDLE, 7016, Hex(24))]
    SUBLEVEL [set(SUB, 1307, number(0, 9), "1")]
    SUBNAME [live(CONNHANDLE, 3152, Text(10240))]
    SUBSCOPE [
        set(TOPIC, 218, choice(SCOPE_PARENT), "ASPARENT"),
        set(SUB, 1275, choice(SUBSCRIPTION_SCOPE), "ALL"),
        live(TPSTATUS, 218, choice(SCOPE_PARENT)),
    ]
    SUBSTATE [live(CHSTATUS, 1609, choice(CHANNEL_SUBSTATE))]
    SUBTYPE [
        fixed(SUB, 1289, choice(SUBSCRIPTION_TYPE), "ADMIN"),
        live(SUBSCRIBERS, 1289, choice(SUBSCRIPTION_TYPE)),
    ]
    SUBUSER [set(SUB, 3156, Text(64), ""), live(SUBSCRIBERS, 3156, Text(64))]
    SUITEB [set(QMGR, 247, Choices(SUITE_B), "NONE")]
    SUSPEND [live(MEMBER, 1087, choice(YES_NO))]
    SUSPFROM [live(QMGR, 22900, Names)]
    SYNCPT [fixed(QMGR, 30, Flag, "YES")]
    TARGET [set(QALIAS, 2002, Name, "")]
    TARGTYPE [set(QALIAS, 193, choice(TARGET_TYPE), "QUEUE")]
    TID [live(QHANDLE, 1025, COUNT), live(CONN, 1025, COUNT)]
    TMPMODEL [set(AMQP, 3572, Name, "SYSTEM.DEFAULT.MODEL.QUEUE")]
    TMPQPRFX [set(AMQP, 3573, Text(32), "AMQP.*")]
    TOPIC [live(TOPIC, 2092, Name)]
    TOPICOBJ [set(SUB, 2092, Name, "")]
    TOPICSTR [
        set(TOPIC | SUB, 2094, Text(10240), ""),
        live(CONNHANDLE | TPSTATUS | TPPUB | SUBSCRIBERS, 2094, Text(10240)),
    ]
    TPCOUNT [live(PUBSUB, 253, COUNT)]
    TPNAME [set(LISTENER, 3504, Text(64), ""), set(SENDING | RQSTR | CLNTCONN, 3504, Text(64), "")]
    TPROOT [set(AMQP, 3571, Name, "SYSTEM.BASE.TOPIC")]
    TREELIFE [set(QMGR, 183, number(0, 604_000), "1800")]
    TRIGAGE [set(LOCAL, 20101, number(0, 999_999_999), "0")]
    TRIGDATA [set(LOCAL, 2023, Text(64), "")]
    TRIGDPTH [set(LOCAL, 29, number(1, 999_999_999), "1")]
    TRIGINT [set(QMGR, 25, number(0, 999_999_999), "999999999")]
    TRIGMAX [set(QMGR, 20102, number(1, 1000), "8")]
    TRIGMON [set(QMGR, 20103, choice(ENABLED), "DISABLED")]
    TRIGMPRI [set(LOCAL, 26, number(0, 9), "0")]
    TRIGNL [set(QMGR, 22101, Name, "")]
    TRIGREARM [set(LOCAL, 20104, choice(YES_NO), "NO")]
    TRIGTYPE [set(LOCAL, 28, choice(TRIGGER_TYPE), "FIRST")]
    TRPTYPE [
        set(MESSAGE_CHANNELS | SVRCONN | CLNTCONN | LISTENER, 1501, choice(TRANSPORT), "TCP"),
        live(LSSTATUS, 1501, choice(TRANSPORT)),
    ]
    TYPE [
        set(COMMINFO, 223, choice(COMMINFO_TYPE), "MULTICAST"),
        set(TOPIC, 208, choice(TOPIC_TYPE), "LOCAL"),
        live(QUEUES, 20, choice(QUEUE_TYPE)),
        live(RULES, 1352, choice(RULE_TYPE)),
        live(QSTATUS | QHANDLE, 1103, choice(STATUS_TYPE)),
        live(CONN | CONNHANDLE, 1110, choice(CONNECTION_INFORMATION)),
        live(TPSTATUS | TPSUB | TPPUB, 1302, choice(TOPIC_STATUS_TYPE)),
    ]
    UNCOM [live(QSTATUS, 1027, number_or(1, 999_999_999, NO))]
    UOWLOG [live(CONN, 3064, Text(256))]
    UOWLOGDA [live(CONN, 3062, Text(256))]
    UOWLOGTI [live(CONN, 3063, Text(256))]
    UOWSTATE [live(CONN, 1128, choice(UNIT_STATE))]
    UOWSTDA [live(CONN, 3060, Text(12))]
    UOWSTTI [live(CONN, 3061, Text(8))]
    URID [live(QHANDLE, 7005, Hex(24))]
    URTYPE [live(QHANDLE, 1132, COUNT), live(CONN, 1132, COUNT)]
    USAGE [set(LOCAL, 12, choice(USAGE), "NORMAL")]
    USECLTID [set(AMQP, 1629, choice(YES_NO), "NO")]
    USEDLQ [
        set(MESSAGE_CHANNELS, 234, choice(USE_DLQ), "YES"),
        set(TOPIC, 234, choice(USE_DLQ_PARENT), "ASPARENT"),
        live(TPSTATUS, 234, choice(USE_DLQ)),
    ]
    USERDATA [set(PROCESS, 2021, Text(128), ""), set(SUB, 3159, Text(10240), "")]
    USERID [
        set(CLUSSDR | RQSTR | SDR | SVR | CLNTCONN, 3517, Text(12), ""),
        live(QHANDLE | CONN, 3025, Text(64)),
    ]
    USERLIST [set(BLOCKUSER, 3568, Texts(1024), "")]
    USERSRC [set(MAPS, 1638, choice(USER_SOURCE), "MAP")]
    USRFIELD [set(IDPWLDAP, 2129, Text(128), "")]
    VARUSER [set(SUB, 1277, choice(VARIABLE_USER), "ANY")]
    VERSION [live(QMGR | MEMBER, 2120, Text(8))]
    WARN [set(RULES, 1639, choice(YES_NO), "NO")]
    WILDCARD [set(TOPIC, 216, choice(WILDCARD), "PASSTHRU")]
    WSCHEMA [set(SUB, 1288, choice(WILDCARD_SCHEME), "TOPIC")]
    XBATCHSZ [live(CHSTATUS, 1607, Numbers)]
    XMITQ [set(QREMOTE, 2024, Name, ""), set(SDR | SVR, 3505, Name, ""), live(CHSTATUS, 3505, Name)]
    XQMSGSA [live(CHSTATUS, 1608, COUNT)]
    XQTIME [live(CHSTATUS, 1604, Numbers)]
    XRCAP [fixed(QMGR, 243, choice(YES_NO), "NO")]
}
