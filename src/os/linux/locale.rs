//! The locale that the environment selects.

use std::ffi::CStr;
use std::ptr;

/// Whether its text is ASCII, as in the C locale and in one that is not installed.
pub fn is_ascii() -> bool {
    // SAFETY: the locale is checked before use, and the codeset's name is read before it is freed.
    unsafe {
        let locale = libc::newlocale(libc::LC_ALL_MASK, c"".as_ptr(), ptr::null_mut());
        locale.is_null() || {
            let codeset = CStr::from_ptr(libc::nl_langinfo_l(libc::CODESET, locale));
            let is_ascii = codeset == c"ANSI_X3.4-1968";
            libc::freelocale(locale);
            is_ascii
        }
    }
}
