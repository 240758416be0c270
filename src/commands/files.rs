//! Uploads and downloads.

use std::path::{Component, Path};

use super::prelude::*;
use crate::{
    browser::Download as Started, dispatch::download_lines, driver::Upload, policy::LARGEST_UPLOAD,
};

const USUAL_DOWNLOAD_WAIT: u32 = 20_000;

pub fn commands() -> Vec<Entry> {
    vec![entry::<FileUpload>(), entry::<Download>()]
}

/// Give files to a file input, the button that opens one, or a drop zone.
///
/// They replace what the input held. One call takes up to 64 MiB. A path must lead into the
/// [upload folders](security.md#files), and over HTTP must be absolute.
#[derive(Deserialize, JsonSchema)]
struct FileUpload {
    #[schemars(length(min = 1))]
    selector: String,
    /// Files on this machine
    paths: Option<Vec<String>>,
    /// Or their content
    files: Option<Vec<GivenFile>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "Upload")]
struct GivenFile {
    #[schemars(length(min = 1))]
    name: String,
    /// Base64
    content: String,
    mime_type: Option<String>,
}

impl Command for FileUpload {
    const SPEC: Spec = Spec::acts("file_upload", EventType::Click, "Uploaded to")
        .private(&["files"])
        .risk(Risk::Upload)
        .waits_for_target()
        .listed();
    type Data = Done;

    fn add_facts(&self, facts: &mut Facts) {
        facts.paths = self.paths.clone().unwrap_or_default();
    }

    async fn run(self, cx: &Context) -> Result<Outcome<Done>> {
        if self.paths.is_none() && self.files.is_none() {
            return Err(Error::new(Code::BadArgument, "paths or files is required"));
        }
        let files = gather(cx, self.files.unwrap_or_default(), &self.paths.unwrap_or_default())?;
        let target = cx.page().await?.upload(&self.selector, &files).await;
        let target = target.map_err(Error::not("uploaded"))?.label(cx.refs());
        let names: Vec<_> = files.iter().take(5).map(|file| quote(&clip(&file.name, 80))).collect();
        let names =
            if names.is_empty() { String::new() } else { format!(": {}", names.join(", ")) };
        Outcome::done(format!("gave {} to {target}{names}", count(files.len(), "file")))
    }
}

/// Checks every file, and opens those on disk.
fn gather(cx: &Context, given: Vec<GivenFile>, paths: &[String]) -> Result<Vec<Upload>> {
    let (mut files, mut room) = (Vec::new(), LARGEST_UPLOAD);
    for GivenFile { name, mut content, mime_type } in given {
        content.retain(|letter| !letter.is_ascii_whitespace());
        room = room.checked_sub(content.len() as u64 / 4 * 3).ok_or_else(|| {
            Error::new(
                Code::BadFile,
                format!("an upload may have {} MiB in all", LARGEST_UPLOAD >> 20),
            )
        })?;
        if !content
            .trim_end_matches('=')
            .bytes()
            .all(|letter| letter.is_ascii_alphanumeric() || b"+/".contains(&letter))
        {
            return Err(Error::new(
                Code::BadArgument,
                format!("the content of {name:.80?} is not bare base64"),
            ));
        }
        files.push(Upload::of_base64(name, mime_type, content));
    }
    for path in paths.iter().map(Path::new) {
        let (file, length) = cx.caller.gate.upload_folders().open(path, room)?;
        room -= length;
        let name = path.file_name().unwrap_or_default().to_string_lossy().into();
        files.push(Upload::of_file(name, file, length)?);
    }
    Ok(files)
}

/// Download a URL with the browser's cookies, and give the finished file's path.
///
/// A managed browser saves into the session's `downloads` folder, and the user's into its usual
/// one. No file is overwritten. A download that outlasts `timeout` is told of in a later reply.
#[derive(Deserialize, JsonSchema)]
struct Download {
    #[schemars(length(min = 1))]
    url: String,
    #[schemars(length(min = 1))]
    filename: Option<String>,
    /// In ms, default 20000
    timeout: Option<u32>,
}

impl Command for Download {
    const SPEC: Spec = Spec::changes("download", EventType::Download, "Downloaded")
        .risk(Risk::Download)
        .urls(&["url"]);
    type Data = Started;

    fn time_limit(&self, usual: Duration) -> Duration {
        time_to_wait(self.timeout.unwrap_or(USUAL_DOWNLOAD_WAIT), usual)
    }

    async fn run(self, cx: &Context) -> Result<Outcome<Started>> {
        let leads_out = |name: &&String| {
            !Path::new(name).components().all(|part| matches!(part, Component::Normal(_)))
        };
        if let Some(name) = self.filename.as_ref().filter(leads_out) {
            return Err(Error::new(
                Code::BadArgument,
                format!("filename {name:.80?} leads out of the download folder"),
            ));
        }
        let patience = Duration::from_millis(self.timeout.unwrap_or(USUAL_DOWNLOAD_WAIT).into());
        let download =
            cx.browser()?.download(&self.url, self.filename.as_deref(), patience).await?;
        let text = match &download.path {
            Some(path) => format!("downloaded\n{}", download_lines(path)),
            None if cx.browser()?.channel().is_some_and(|channel| channel.link.is_stock()) => {
                noted(
                    "asked for the download",
                    Some("the Wolffish extension does not tell whether it arrives, or where"),
                )
            }
            None => "started the download\npending: download".into(),
        };
        Outcome::new(text, download)
    }
}
