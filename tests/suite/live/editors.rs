//! The ways in which files get saved.

use std::fs;
use std::io::Write;
use std::process::Command;
use std::thread::sleep;
use std::time::{Duration, SystemTime};

use super::project::{COUNTER, Folder, Project, STEP, step};

/// Longer than any silence that is taken for the end of a save.
const PAUSE: Duration = Duration::from_millis(300);

/// Saves three times, since a way of saving can break the watch for the next.
fn each_save_shows(mut project: Project, save: impl Fn(&Folder, u32)) {
    let mut expected = project.state();
    for value in [10, 100, 1000] {
        save(&project.folder, value);
        project.mended();
        expected += f64::from(value);
        assert_eq!(project.state(), expected);
    }
}

#[test]
fn truncate_then_write() {
    each_save_shows(Project::new(&COUNTER), |folder, value| fs::write(folder.path(STEP), step(value)).unwrap());
}

#[test]
fn rename_over() {
    each_save_shows(Project::new(&COUNTER), |folder, value| folder.write(STEP, step(value)));
}

#[test]
fn rename_away_then_write() {
    each_save_shows(Project::new(&COUNTER), |folder, value| {
        fs::rename(folder.path(STEP), folder.path("lib/step.wgsl~")).unwrap();
        fs::write(folder.path(STEP), step(value)).unwrap();
    });
}

#[test]
fn delete_and_recreate_later() {
    let mut project = Project::new(&COUNTER);
    assert_eq!(project.state(), 1.0);
    fs::remove_file(project.folder.path(STEP)).unwrap();
    project.load();
    assert!(project.errors().contains("step.wgsl`: No such file"), "{}", project.errors());
    assert_eq!(project.state(), 2.0);
    fs::write(project.folder.path(STEP), step(10)).unwrap();
    project.mended();
    assert_eq!(project.state(), 12.0);
}

#[test]
fn a_folder_is_swapped_for_another() {
    each_save_shows(Project::new(&COUNTER), |folder, value| {
        folder.write("new/step.wgsl", step(value));
        fs::rename(folder.path("lib"), folder.path(&format!("old{value}"))).unwrap();
        fs::rename(folder.path("new"), folder.path("lib")).unwrap();
    });
}

#[test]
fn the_whole_project_is_deleted_and_written_again() {
    each_save_shows(Project::new(&COUNTER), |folder, value| {
        fs::remove_dir_all(folder.path("")).unwrap();
        folder.write(STEP, step(value));
        COUNTER[..2].iter().for_each(|(name, text)| folder.write(name, text));
    });
}

#[test]
fn a_save_that_keeps_length_and_date_shows_in_a_small_file() {
    each_save_shows(Project::new(&COUNTER), |folder, value| {
        let mut file = fs::File::create(folder.path(STEP)).unwrap();
        write!(file, "{:40}", step(value)).unwrap();
        file.set_modified(SystemTime::UNIX_EPOCH).unwrap();
    });
}

#[test]
fn two_saves_with_one_date_show_in_a_large_file() {
    let date = SystemTime::now() + Duration::from_secs(3600);
    each_save_shows(Project::new(&COUNTER), |folder, value| {
        let mut file = fs::File::create(folder.path(STEP)).unwrap();
        file.write_all(format!("{:40}{}", step(value), " ".repeat(300_000)).as_bytes()).unwrap();
        file.set_modified(date).unwrap();
    });
}

#[test]
fn the_last_of_many_quick_saves_wins() {
    let mut project = Project::new(&COUNTER);
    for value in 2..=200 {
        fs::write(project.folder.path(STEP), if value % 3 == 0 { "broken".to_owned() } else { step(value) }).unwrap();
        sleep(Duration::from_micros(u64::from(value % 8) * 700));
    }
    let mut before = project.state();
    loop {
        project.mended();
        let now = project.state();
        if now - std::mem::replace(&mut before, now) == 200.0 {
            break;
        }
    }
    assert!(!project.runner.wait_for_load(PAUSE), "an older save came after the last");
    assert_eq!(project.state(), before + 200.0);
}

#[cfg(unix)]
mod links {
    use super::*;

    fn link(folder: &Folder, name: &str, target: &str) {
        std::os::unix::fs::symlink(folder.path(target), folder.path("link")).unwrap();
        fs::rename(folder.path("link"), folder.path(name)).unwrap();
    }

    fn linked() -> Project {
        let folder = Folder::new(&COUNTER);
        folder.write("elsewhere/real.wgsl", step(1));
        link(&folder, STEP, "elsewhere/real.wgsl");
        Project::start(folder, |options| options)
    }

    #[test]
    fn the_target_is_edited() {
        each_save_shows(linked(), |folder, value| folder.write("elsewhere/real.wgsl", step(value)));
    }

    #[test]
    fn the_link_gets_another_target() {
        each_save_shows(linked(), |folder, value| {
            folder.write(&format!("{value}/real.wgsl"), step(value));
            link(folder, STEP, &format!("{value}/real.wgsl"));
        });
    }

    #[test]
    fn a_linked_folder_gets_another_target() {
        let folder = Folder::new(&COUNTER);
        fs::rename(folder.path("lib"), folder.path("1")).unwrap();
        link(&folder, "lib", "1");
        each_save_shows(Project::start(folder, |options| options), |folder, value| {
            folder.write(&format!("{value}/step.wgsl"), step(value));
            link(folder, "lib", &value.to_string());
        });
    }
}

/// Each stage of this file would load, and would reset the state.
#[cfg(target_os = "linux")]
#[test]
fn a_half_written_file_resets_nothing() {
    let folder = Folder::new(&COUNTER);
    folder.replace("main.ron", "persistent: true", r#"persistent: true, reset_on: "level.txt""#);
    folder.write("level.txt", "one two three");
    let mut project = Project::start(folder, |options| options);
    assert_eq!(project.state(), 1.0);
    for (recreated, value, expected) in [(false, 10, 11.0), (true, 100, 111.0)] {
        if recreated {
            fs::remove_file(project.folder.path("level.txt")).unwrap();
        }
        let mut file = fs::File::create(project.folder.path("level.txt")).unwrap();
        project.folder.write(STEP, step(value));
        for part in ["one ", "two ", "three"] {
            project.runner.wait_for_load(PAUSE);
            file.write_all(part.as_bytes()).unwrap();
        }
        drop(file);
        project.mended();
        assert_eq!(project.state(), expected);
        assert!(!project.events().contains(&"reset state".to_owned()));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_slowly_written_shader_is_one_save_with_no_error() {
    let mut project = Project::new(&COUNTER);
    let mut file = fs::File::create(project.folder.path(STEP)).unwrap();
    for part in ["const STEP", " = 10u;"] {
        project.runner.wait_for_load(PAUSE);
        file.write_all(part.as_bytes()).unwrap();
    }
    drop(file);
    project.load();
    assert_eq!((project.state(), project.events()), (10.0, vec!["loaded".to_owned()]));
}

#[cfg(unix)]
#[test]
fn a_slow_git_checkout_of_many_files_is_one_save() {
    const PARTS: u32 = 20;
    let folder = Folder::new(&COUNTER);
    let git = |args: &[&str]| {
        let mut git = Command::new("git");
        git.current_dir(folder.path("")).env_clear().envs(std::env::vars().filter(|(name, _)| name == "PATH"));
        let output = git.args(["-c", "user.name=Test", "-c", "user.email=test@example.com"]).args(args).output();
        assert!(output.as_ref().unwrap().status.success(), "git {args:?}: {output:?}");
    };
    let imports: String = (0..PARTS).map(|part| format!("#import \"{part}.wgsl\"\n")).collect();
    let sum: Vec<_> = (0..PARTS).map(|part| format!("PART{part}")).collect();
    folder.write(STEP, format!("{imports}const STEP = {};", sum.join(" + ")));
    folder.write(".gitattributes", "lib/1?.wgsl filter=slow");
    git(&["init"]);
    for (branch, value) in [("hundreds", 100), ("ones", 1)] {
        git(&["checkout", "-b", branch]);
        (0..PARTS).for_each(|part| folder.write(&format!("lib/{part}.wgsl"), format!("const PART{part} = {value}u;")));
        git(&["add", "."]);
        git(&["commit", "-m", branch]);
    }
    let mut runner = crate::support::open(folder.options());
    runner.take_events();
    git(&["-c", "filter.slow.smudge=sleep 0.08; cat", "checkout", "hundreds"]);
    let mut project = Project { runner, folder };
    project.load();
    assert_eq!((project.state(), project.events()), (f64::from(100 * PARTS), vec!["loaded".to_owned()]));
}
