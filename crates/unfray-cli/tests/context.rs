//! `unfray document`, `unfray context` and `unfray apply`, as a user runs them.

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

/// A folder with the fixtures in it.
struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        for file in
            Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/cases/yjs").read_dir().unwrap()
        {
            let file = file.unwrap();
            folder.write(file.file_name().to_str().unwrap(), std::fs::read(file.path()).unwrap());
        }
        folder
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::write(self.0.path().join(name), content).unwrap();
    }

    fn read(&self, name: &str) -> Option<Vec<u8>> {
        std::fs::read(self.0.path().join(name)).ok()
    }

    /// The exit status, output and messages.
    fn run(&self, line: &str) -> (i32, String, String) {
        let mut command = Command::new(env!("CARGO_BIN_EXE_unfray"));
        let output = command.current_dir(&self.0).args(line.split(' ')).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
    }

    #[track_caller]
    fn fails(&self, line: &str, status: i32, because: &str) {
        let result = self.run(line);
        assert!(
            result.0 == status && result.1.is_empty() && result.2.contains(because),
            "{result:?}"
        );
    }
}

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn prints_a_document_or_one_element() {
    let folder = Folder::new();
    assert_eq!(folder.run("document maps.bin").1.into_bytes(), folder.read("maps.json").unwrap());
    assert_eq!(
        folder.run("document bracket.bin --profile cad --id origin").1,
        "<origin id=\"origin\" />\n"
    );
    folder.write("cut.bin", &folder.read("bracket.bin").unwrap()[..900]);
    folder.fails("document cut.bin", 1, "truncated: the Yjs update is cut short");
    folder.fails("document absent.bin", 2, "cannot read absent.bin");
    folder.fails("document bracket.bin --profile build.json", 2, "build.json: this is no profile");
}

#[test]
fn goes_from_a_prompt_to_an_update() {
    let folder = Folder::new();
    let context = "context bracket.bin --profile cad --prompt Thicker --selection selection.json --build build.json";
    let report: Value = serde_json::from_str(
        &folder.run(&format!("{context} --budget 9000 --view view.json --report")).1,
    )
    .unwrap();
    assert_eq!(folder.run(context).1, report["text"]);
    assert!(report["tokens"].as_u64() > Some(1000));
    let request: Value =
        serde_json::from_str(&folder.run(&format!("{context} --messages anthropic")).1).unwrap();
    assert!(request["system"].is_string() && request["messages"][0]["role"] == "user");

    let reply =
        report["view"]["xml"].as_str().unwrap().replace("distance=\"10\"", "distance=\"20\"");
    for saved in [
        reply.clone().into_bytes(),
        utf16(&reply.replace('\n', "\r\n")),
        format!("\u{feff}{reply}").into(),
    ] {
        folder.write("reply.txt", saved);
        let applied = folder
            .run("apply bracket.bin reply.txt --profile cad --view view.json --output edit.bin");
        assert_eq!(
            applied,
            (0, "modify extrude e1: distance \"10\" → \"20\"\n".into(), String::new())
        );
    }
    assert!((10..50).contains(&folder.read("edit.bin").unwrap().len()));
}

#[test]
fn a_refusal_writes_no_file() {
    let folder = Folder::new();
    folder.write(
        "reply.txt",
        json!({"changes": [{"type": "remove", "featureId": "s1"}]}).to_string(),
    );
    folder.fails(
        "apply bracket.bin reply.txt --output edit.bin",
        1,
        "refers to s1, which does not exist",
    );
    folder.write("reply.txt", "{\"changes\": []}");
    folder.fails(
        "apply bracket.bin reply.txt --output edit.bin --finish-reason length",
        1,
        "truncated",
    );
    folder.fails("apply bracket.bin reply.txt --output edit.bin --view build.json", 2, "no view");
    folder.fails(
        "context bracket.bin --prompt x --budget 50 --view edit.bin",
        1,
        "over the budget of 50",
    );
    assert_eq!(folder.read("edit.bin"), None);

    let document = folder.read("bracket.bin");
    folder.fails("apply bracket.bin reply.txt --output ./bracket.bin", 2, "the document itself");
    assert_eq!(folder.read("bracket.bin"), document);

    folder.fails("apply bracket.bin reply.txt --output -", 2, "name a file");
    folder.fails("context bracket.bin --prompt x --view -", 2, "name a file");
    assert_eq!(folder.read("-"), None);
    folder.fails("document bracket.bin --profile CAD", 2, "the built-in one is cad");
}

#[test]
fn reads_options_as_editors_save_them() {
    let folder = Folder::new();
    let line = "context bracket.bin --prompt x --selection selection.json --profile profile.yaml";
    let (selection, profile) = (
        String::from_utf8(folder.read("selection.json").unwrap()).unwrap(),
        "version: 1\nnoun: part\n",
    );
    folder.write("profile.yaml", profile);
    let clean = folder.run(line);
    assert!(clean.1.contains("one part holds"), "{clean:?}");
    for save in [utf16, |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n")).into_bytes()]
    {
        folder.write("selection.json", save(&selection));
        folder.write("profile.yaml", save(profile));
        assert_eq!(folder.run(line), clean);
    }
}
