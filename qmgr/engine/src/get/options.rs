//! Which of MQGET's options go together.

use weir_types::{GetOptions, GetRequest, MqResult, Reader, Reason};

pub(super) const UNDER_CURSOR: GetOptions =
    GetOptions::MSG_UNDER_CURSOR.union(GetOptions::BROWSE_MSG_UNDER_CURSOR);
pub(super) const MOVING_CURSOR: GetOptions = GetOptions::BROWSE_FIRST.union(GetOptions::BROWSE_NEXT);
pub(super) const SHARED_MARKING: GetOptions =
    GetOptions::MARK_BROWSE_CO_OP.union(GetOptions::UNMARK_BROWSE_CO_OP);
pub(super) const FLAGGING: GetOptions = SHARED_MARKING
    .union(GetOptions::LOCK)
    .union(GetOptions::MARK_BROWSE_HANDLE)
    .union(GetOptions::UNMARK_BROWSE_HANDLE);
pub(super) const PROPERTY_OPTIONS: GetOptions = GetOptions::NO_PROPERTIES
    .union(GetOptions::PROPERTIES_FORCE_MQRFH2)
    .union(GetOptions::PROPERTIES_IN_HANDLE)
    .union(GetOptions::PROPERTIES_COMPATIBILITY);

pub(super) fn check_options(request: &GetRequest) -> MqResult<()> {
    let options = request.options;
    let transactional = GetOptions::SYNCPOINT | GetOptions::SYNCPOINT_IF_PERSISTENT;
    let several = |of: GetOptions| (options & of).bits().count_ones() > 1;
    let is_browse = options.intersects(GetOptions::ANY_BROWSE);
    let fault = if !(GetOptions::all() - GetOptions::UNLOCK).contains(options) {
        "a get option is not one that Weir supports"
    } else if several(transactional | GetOptions::NO_SYNCPOINT) {
        "a get takes only one syncpoint option"
    } else if several(GetOptions::ANY_BROWSE | GetOptions::MSG_UNDER_CURSOR) {
        "a get takes only one browse or cursor option"
    } else if several(FLAGGING) || several(PROPERTY_OPTIONS) {
        "a get takes only one option to lock or mark, and only one for properties"
    } else if is_browse && options.intersects(transactional) {
        "a browse cannot be under syncpoint"
    } else if !is_browse && options.intersects(FLAGGING) {
        "only a browse locks or marks a message"
    } else if options.contains(GetOptions::UNMARKED_BROWSE_MSG) && !options.intersects(MOVING_CURSOR) {
        "UNMARKED_BROWSE_MSG needs BROWSE_FIRST or BROWSE_NEXT"
    } else if options.contains(GetOptions::PROPERTIES_IN_HANDLE) && request.reader == Reader::DataOnly {
        return Err(Reason::HMSG_ERROR.because("PROPERTIES_IN_HANDLE needs a message handle"));
    } else {
        return Ok(());
    };
    Err(Reason::OPTIONS_ERROR.because(fault))
}
