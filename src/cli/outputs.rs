//! Writes outputs whole or not at all, and never over an input or over each other.

use std::collections::HashMap;
use std::fs::{self, File, Metadata};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use file_id::{FileId, get_file_id};
use tempfile::NamedTempFile;

use super::files::is_standard_stream;
use super::report::Failure;

/// The files that one command reads, and those that it has claimed for outputs.
pub(super) struct Outputs(Mutex<HashMap<Identity, Use>>);

/// What all paths to one regular file have in common.
#[derive(PartialEq, Eq, Hash)]
enum Identity {
    File(FileId),
    /// A name in a folder, which may not exist yet.
    Entry(FileId, PathBuf),
}

enum Use {
    Input(PathBuf),
    Output(Output),
}

/// A place that may be written.
#[derive(Clone)]
pub(super) struct Output {
    /// As the user spelled it.
    name: PathBuf,
    place: Place,
}

#[derive(Clone)]
enum Place {
    /// A regular file or a free name, with links followed. It is written beside, and then renamed over.
    File(PathBuf),
    StandardOutput,
    /// Another of this process's descriptors. Whoever opened it shares its position.
    #[cfg(unix)]
    Descriptor(std::os::fd::RawFd),
    /// A device, a pipe, or a descriptor of another process.
    Stream(PathBuf),
}

impl Outputs {
    pub(super) fn sparing(inputs: impl IntoIterator<Item = PathBuf>) -> Self {
        let identify = |input: PathBuf| {
            let path = if is_standard_stream(&input) { Path::new("/dev/stdin") } else { &input };
            Some((Identity::of_file(path)?, Use::Input(input)))
        };
        Self(Mutex::new(inputs.into_iter().filter_map(identify).collect()))
    }

    /// Refuses a path that leads to an input, or to the same file as an earlier claim.
    pub(super) fn claim(&self, name: &Path) -> Result<Output, Failure> {
        let place = Place::of(name).map_err(|error| cannot_write(name, &error))?;
        let identities = match &place {
            Place::File(path) => [Identity::of_file(path), Identity::of_entry(path)],
            Place::StandardOutput => [Identity::of_file(Path::new("/dev/stdout")), None],
            _ => [Identity::of_file(name), None],
        };
        let output = Output { name: name.into(), place };
        let mut uses = self.0.lock().expect("nothing panics under this lock");
        for identity in identities.into_iter().flatten() {
            let (role, other) = match uses.get(&identity) {
                Some(Use::Input(input)) => ("the input", describe(input, "on standard input")),
                // What goes through descriptors is added, and replaces nothing.
                Some(Use::Output(other)) if other.is_replaced() || output.is_replaced() => {
                    ("the other output", describe(&other.name, "on standard output"))
                }
                _ => {
                    uses.insert(identity, Use::Output(output.clone()));
                    continue;
                }
            };
            return Err(cannot_write(
                name,
                &io::Error::other(format!("it is the same file as {role} {other}")),
            ));
        }
        Ok(output)
    }
}

impl Identity {
    fn of_file(path: &Path) -> Option<Self> {
        get_file_id(path).ok().filter(|_| path.is_file()).map(Self::File)
    }

    fn of_entry(path: &Path) -> Option<Self> {
        Some(Self::Entry(get_file_id(path.parent()?).ok()?, path.file_name()?.into()))
    }
}

impl Place {
    /// Follows links one at a time, since the last may dangle, and that of a descriptor must not be followed.
    fn of(name: &Path) -> io::Result<Self> {
        const MOST_LINKS: usize = 40;
        if is_standard_stream(name) {
            return Ok(Self::StandardOutput);
        }
        let mut path = std::path::absolute(name)?;
        for _ in 0..MOST_LINKS {
            let folder = path.parent().unwrap_or(&path).canonicalize()?;
            #[cfg(unix)]
            if folder.ends_with("fd") && (folder.starts_with("/proc") || folder == Path::new("/dev/fd")) {
                return Self::of_descriptor(&folder, path);
            }
            match fs::read_link(&path) {
                Ok(target) => path = folder.join(target),
                Err(_) if path.exists() && !path.is_file() => return Ok(Self::Stream(path)),
                Err(_) => return Ok(Self::File(path)),
            }
        }
        Err(io::Error::other("it leads through too many links"))
    }

    #[cfg(unix)]
    fn of_descriptor(folder: &Path, path: PathBuf) -> io::Result<Self> {
        fs::symlink_metadata(&path)?;
        let is_own = folder.starts_with("/dev") || folder.starts_with(fs::canonicalize("/proc/self")?);
        let number = path.file_name().and_then(|name| name.to_str()?.parse().ok());
        Ok(number.filter(|_| is_own).map_or(Self::Stream(path), Self::Descriptor))
    }
}

impl Output {
    fn is_replaced(&self) -> bool {
        matches!(self.place, Place::File(_))
    }

    /// Writes a stream. For a file, returns what is to take its place, and that place.
    fn prepare(&self, bytes: &[u8]) -> io::Result<Option<(NamedTempFile, &Path)>> {
        match &self.place {
            Place::File(path) => return Ok(Some((write_beside(path, bytes)?, path))),
            Place::StandardOutput => {
                let mut out = io::stdout().lock();
                out.write_all(bytes)?;
                out.flush()?;
            }
            #[cfg(unix)]
            &Place::Descriptor(number) => {
                #[expect(unsafe_code, reason = "the descriptor is the parent process's")]
                // SAFETY: it was open when it was claimed, and nothing here closes an inherited one.
                let inherited = unsafe { std::os::fd::BorrowedFd::borrow_raw(number) };
                File::from(inherited.try_clone_to_owned()?).write_all(bytes)?;
            }
            Place::Stream(path) => File::options().append(true).open(path)?.write_all(bytes)?,
        }
        Ok(None)
    }
}

/// Replaces no file until all outputs are written.
pub(super) fn write(outputs: &[(Output, impl AsRef<[u8]>)]) -> Result<(), Failure> {
    // What a stream was given cannot be taken back, so streams come last.
    let (files, streams): (Vec<_>, Vec<_>) = outputs.iter().partition(|(output, _)| output.is_replaced());
    let mut replacements = Vec::new();
    for (output, bytes) in files.into_iter().chain(streams) {
        let prepared = output.prepare(bytes.as_ref()).map_err(|error| cannot_write(&output.name, &error))?;
        replacements.extend(prepared.map(|(file, path)| (file, path, &output.name)));
    }
    for (file, path, name) in replacements {
        file.persist(path).map_err(|failure| cannot_write(name, &failure.error))?;
    }
    Ok(())
}

pub(super) fn print(bytes: &[u8]) -> Result<(), Failure> {
    write(&[(Output { name: "-".into(), place: Place::StandardOutput }, bytes)])
}

fn write_beside(path: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    let folder = path.parent().unwrap_or(path);
    let mut file =
        tempfile::Builder::new().prefix(".lanec").make_in(folder, |path| File::create_new(path))?;
    if let Ok(old) = fs::metadata(path) {
        require_writable(path, &old)?;
        // Only root may give a file away.
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            _ = fchown(&file, Some(old.uid()), Some(old.gid()))
                .or_else(|_| fchown(&file, None, Some(old.gid())));
        }
        file.as_file().set_permissions(old.permissions())?;
    }
    file.as_file_mut().write_all(bytes)?;
    Ok(file)
}

/// Renaming asks only the folder for permission, and root may open any file.
fn require_writable(path: &Path, metadata: &Metadata) -> io::Result<()> {
    if metadata.permissions().readonly() {
        return Err(io::Error::other("it is read-only"));
    }
    File::options().write(true).open(path).map(drop)
}

fn describe(path: &Path, standard_stream: &str) -> String {
    if is_standard_stream(path) { standard_stream.to_owned() } else { path.display().to_string() }
}

pub(super) fn cannot_write(name: &Path, error: &io::Error) -> Failure {
    match error.kind() {
        io::ErrorKind::BrokenPipe => Failure::Silent,
        _ => Failure::Message(format!("cannot write {}: {error}", describe(name, "the output"))),
    }
}
