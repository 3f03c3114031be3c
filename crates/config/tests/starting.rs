#![cfg(test)]

use recount_config::{Launch, NotInstallable, Runs, Unfilled};

fn launch(line: &str) -> Launch {
    Launch { command: line.split(' ').map(String::from).collect(), ..Launch::default() }
}

/// The packages, the program, its arguments and the registry.
fn fetched(line: &str) -> Result<String, NotInstallable> {
    let Runs::Fetched(it) = launch(line).runs()? else { return Ok("as it is".into()) };
    let packages: Vec<_> =
        it.packages.iter().map(|it| format!("{}{}", it.package, it.extras)).collect();
    let parts = [
        packages.join(" "),
        it.program.unwrap_or_default(),
        it.arguments.join(" "),
        it.index.unwrap_or_default(),
    ];
    Ok(parts.join("|"))
}

#[test]
fn each_runner_gives_its_packages_and_the_servers_arguments() {
    for (line, expected) in [
        ("npx -y @tides/mcp@1.2.0 . --port 1", "npm:@tides/mcp@1.2.0||. --port 1|"),
        ("cmd /c npx tides", "npm:tides|||"),
        ("/usr/bin/npx --yes alias@npm:tides@1.0.0", "npm:tides@1.0.0|||"),
        ("npx -p a@1.0.0 --package=b@2.0.0 serve -v", "npm:a@1.0.0 npm:b@2.0.0|serve|-v|"),
        ("npm exec tides@1.0.0 -- -v", "npm:tides@1.0.0||-v|"),
        ("pnpm dlx tides@1.0.0 x", "npm:tides@1.0.0||x|"),
        ("env npm_config_registry=https://r.example bunx tides", "npm:tides|||https://r.example"),
        ("recount guard --allowlist a.json -- npx tides@1.0.0", "npm:tides@1.0.0|||"),
        ("uvx tides-mcp==1.0 -r .", "pypi:tides-mcp@1.0|tides-mcp|-r .|"),
        (
            "uvx --python 3.12 --from Tides[cli]==1.0 --with a,b==2 serve",
            "pypi:tides@1.0[cli] pypi:a pypi:b@2|serve||",
        ),
        (
            "uv tool run --index-url https://i.example/simple tides@1.0",
            "pypi:tides@1.0|tides||https://i.example/simple",
        ),
        ("pipx run --spec tides==1.0 serve", "pypi:tides@1.0|serve||"),
        ("node server.js", "as it is"),
        ("uv run server.py", "as it is"),
        ("npm start", "as it is"),
        ("./tools/npx tides", "as it is"),
    ] {
        assert_eq!(fetched(line).as_deref(), Ok(expected), "{line}");
    }
}

#[test]
fn what_would_change_the_code_that_runs_is_refused() {
    let option = |name: &str| NotInstallable::Option(name.into());
    for (line, why) in [
        ("podman run -i tides", NotInstallable::Container),
        ("npx", NotInstallable::Source),
        ("npx ./local", NotInstallable::Source),
        ("npx github:tides/mcp", NotInstallable::Source),
        ("uvx --from https://files.example/a.whl serve", NotInstallable::Source),
        ("npx --userconfig a tides", option("--userconfig")),
        ("uvx --python ./python tides", option("--python")),
        ("uvx --with-requirements a.txt tides", option("--with-requirements")),
    ] {
        assert_eq!(fetched(line), Err(why), "{line}");
    }
}

#[test]
fn a_stored_launch_is_filled_from_the_environment_or_says_what_it_lacks() {
    let set = [("USER", "ann"), ("HOME", "/home/ann"), ("KEY", "k-1"), ("OTHER", "o-2")];
    let variable = |name: &str| set.iter().find(|it| it.0 == name).map(|it| it.1.to_owned());
    let mut stored =
        launch("serve /home/{{name}}/a ${userHome}/b ${workspaceFolder} ${GONE:-c} ${env:HOME}");
    let env = [("KEY", "{{secret}}"), ("MODE", "read"), ("TOKEN", "Bearer ${OTHER}")];
    stored.env = env.map(|(name, value)| (name.to_owned(), value.to_owned())).into();
    let filled = stored.filled(variable).unwrap();
    assert_eq!(filled.command.join(" "), "serve /home/ann/a /home/ann/b . c /home/ann");
    assert!(filled.environment.iter().map(|it| &it.1).eq(["k-1", "read", "Bearer o-2"]));
    let is_hidden = |value: &str| filled.secrets.iter().any(|it| it == value);
    assert_eq!(["k-1", "o-2", "read", "/home/ann"].map(is_hidden), [true, true, false, false]);

    for command in ["serve --token ${OTHER}", "serve --api-key=${OTHER}"] {
        assert_eq!(launch(command).filled(variable).unwrap().secrets, ["o-2"]);
    }

    stored.env.insert("UNSET".into(), "${input:key}".into());
    assert_eq!(stored.filled(variable).err(), Some(Unfilled::Variable("UNSET".into())));
    assert_eq!(
        launch("serve ${GONE}").filled(variable).err(),
        Some(Unfilled::Variable("GONE".into()))
    );
    assert_eq!(
        launch("serve --key {{secret}}").filled(variable).err(),
        Some(Unfilled::Placeholder)
    );
}
