//! This module converts between paths and `file:` URIs.

use std::path::{Path, PathBuf};

use gen_lsp_types::Uri;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// Returns `None` for a URI that names no file, such as that of a text that was never saved.
pub fn to_path(uri: &Uri) -> Option<PathBuf> {
    let (scheme, rest) = uri.0.split_once(':')?;
    let (host, path) = match rest.strip_prefix("//") {
        Some(rest) => rest.split_at(rest.find('/')?),
        None => ("", rest),
    };
    let host = if host == "localhost" { "" } else { host };
    let path = Some(path).filter(|path| scheme.eq_ignore_ascii_case("file") && path.starts_with('/'))?;
    native_path(host, percent_decode_str(path).collect())
}

/// `path` must be absolute.
pub fn from_path(path: &Path) -> Uri {
    if cfg!(windows) {
        return from_windows_path(&path.to_string_lossy());
    }
    Uri(format!("file://{}", percent_encode(path.as_os_str().as_encoded_bytes(), ESCAPED)))
}

#[cfg(unix)]
fn native_path(host: &str, bytes: Vec<u8>) -> Option<PathBuf> {
    use std::os::unix::ffi::OsStringExt;
    host.is_empty().then(|| std::ffi::OsString::from_vec(bytes).into())
}

#[cfg(not(unix))]
fn native_path(host: &str, bytes: Vec<u8>) -> Option<PathBuf> {
    Some(windows_path(host, &String::from_utf8(bytes).ok()?).into())
}

/// `path` is decoded, and starts with a slash.
#[cfg(any(test, not(unix)))]
fn windows_path(host: &str, path: &str) -> String {
    let path = if host.is_empty() { path[1..].to_owned() } else { format!("//{host}{path}") };
    path.replace('/', "\\")
}

fn from_windows_path(path: &str) -> Uri {
    let encoded = |path: &str| percent_encode(path.as_bytes(), ESCAPED).to_string();
    // A resolved path starts with `\\?\`, which editors do not know.
    let path = path.replace('\\', "/").replacen("//?/UNC/", "//", 1).replacen("//?/", "", 1);
    Uri(match path.split_once(":/") {
        Some((drive, rest)) => format!("file:///{drive}:/{}", encoded(rest)),
        None => format!("file:{}", encoded(&path)),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[cfg(unix)]
    fn any_name_survives_a_round_trip() {
        let path = Path::new("/my shaders/雨 #1 100%?.wgsl");
        assert_eq!(from_path(path).0, "file:///my%20shaders/%E9%9B%A8%20%231%20100%25%3F.wgsl");
        assert_eq!(to_path(&from_path(path)).unwrap(), path);
        for uri in ["file:///a/雨.wgsl", "FILE://localhost/a/%e9%9b%a8.wgsl", "file:/a/雨.wgsl"] {
            assert_eq!(to_path(&uri.into()).unwrap(), Path::new("/a/雨.wgsl"));
        }
        for uri in ["untitled:Untitled-1", "git:/a/b.wgsl", "file://", "file://host/a.wgsl", ""] {
            assert_eq!(to_path(&uri.into()), None);
        }
    }

    #[test]
    fn windows_has_drives_and_shares() {
        assert_eq!(windows_path("", "/c:/my shaders/a.wgsl"), r"c:\my shaders\a.wgsl");
        assert_eq!(windows_path("nas", "/art/a.wgsl"), r"\\nas\art\a.wgsl");
        assert_eq!(from_windows_path(r"\\?\C:\my shaders\a.wgsl").0, "file:///C:/my%20shaders/a.wgsl");
        assert_eq!(from_windows_path(r"\\?\UNC\nas\art\a.wgsl").0, "file://nas/art/a.wgsl");
        assert_eq!(from_windows_path(r"\\nas\art\a.wgsl").0, "file://nas/art/a.wgsl");
    }
}
