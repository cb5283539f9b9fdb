//! What is written under `--out`: a folder for each finding, and the whole report.

use std::path::{Path, PathBuf};

use super::script::file_name;
use crate::error::{lock_folder, read_text, write_text};
use crate::findings::Saved;
use crate::settings::Settings;
use crate::{Error, Finding, Report};

/// The file that says which finding a folder is for, since several may have one name.
const CAUSE: &str = ".cause";

impl Report {
    pub(crate) fn write_to(&mut self, out: &Path, settings: &Settings) -> Result<(), Error> {
        let _turn = lock_folder(out)?;
        for (group, findings) in [("findings", &mut self.findings), ("warnings", &mut self.warnings)] {
            for finding in findings {
                let slug = finding.slug();
                let names = std::iter::once(slug.clone()).chain((2..).map(|number| format!("{slug}_{number}")));
                let cause = serde_json::json!(finding.cause).to_string();
                let is_free =
                    |folder: &PathBuf| !folder.exists() || read_text(&folder.join(CAUSE)).is_ok_and(|it| it == cause);
                finding.folder = names.map(|name| out.join(group).join(name)).find(is_free);
                if let Some(folder) = &finding.folder {
                    // An earlier run may have written other steps for the same finding.
                    _ = std::fs::remove_dir_all(folder.join("steps"));
                    write_text(&folder.join(CAUSE), &cause)?;
                    finding.write(folder, &settings.binaries)?;
                }
            }
        }
        self.profile.iter().try_for_each(|profile| write_text(&out.join("cover.out"), profile))?;
        write_text(&out.join("report.html"), &self.to_html())?;
        write_text(&out.join("summary.md"), &self.to_markdown())
    }
}

impl Finding {
    /// Writes `steps/*.tf`, `reproduce.sh`, which runs them in real Terraform, `test.rs`, `finding_test.go`,
    /// `case.json` and `README.txt`. The script takes the provider's binary from `$PROVIDER`.
    pub fn write_folder(&self, folder: impl AsRef<Path>) -> Result<(), Error> {
        self.write(folder.as_ref(), &[None, None])
    }

    fn write(&self, folder: &Path, binaries: &[Option<PathBuf>; 2]) -> Result<(), Error> {
        for (at, step) in self.steps.iter().enumerate() {
            write_text(&folder.join("steps").join(file_name(at, step)), &step.hcl)?;
        }
        write_text(&folder.join("reproduce.sh"), &self.script(binaries))?;
        write_text(&folder.join("test.rs"), &self.to_rust_test())?;
        write_text(&folder.join("finding_test.go"), &self.to_go_test())?;
        Saved::write_folder(folder, self)?;
        let advice = "To see it in Terraform: sh reproduce.sh\nTo see whether it is mended: planproof fuzz --replay .";
        write_text(&folder.join("README.txt"), &format!("{self}\n{advice}\n"))
    }
}
