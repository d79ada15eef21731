package python

import "bob/internal/lang/spec"

var diagnosis = spec.Diagnosis{
	Cures: []spec.Cure{
		{
			Pattern: `settings are not configured|AppRegistryNotReady|Apps aren't loaded yet`,
			Advice: "Django has no settings. Set DJANGO_SETTINGS_MODULE under `env` and install pytest-django in `setup`, " +
				"or use the project's own runner, such as `manage.py test`, as `test`.",
		},
		{
			Pattern: `No module named '?([\w.]+)`,
			Advice: "Install what provides ${1} in `setup`, with the project's test or dev dependencies. " +
				"If it is the project's own package, install the project too, as `pip install -e .` does.",
		},
		{Pattern: `fixture '(\w+)' not found`, Advice: "Install the pytest plugin that provides the fixture ${1} in `setup`."},
		{
			Pattern: `error: unrecognized arguments: (--?[\w-]+)`,
			Advice:  "Install the pytest plugin that provides ${1} in `setup`.",
		},
		{Pattern: `async def functions are not natively supported`, Advice: "Install pytest-asyncio or anyio in `setup`."},
		{
			Pattern: `validation errors? for \w*Settings|UndefinedValueError|Set the \w+ environment variable`,
			Advice:  "The application lacks its settings. Give their variables under `env`.",
		},
		{
			Pattern: `requires a different Python|No interpreter found for Python`,
			Advice:  "Install the version of Python that the project asks for, and put it first on PATH.",
		},
	},
	ErrorLines: []string{`^E +[\w.]+(?:Error|Exception)\b.*`, `^E +\S.*`},
	Aborts:     []string{`^!+ (?:Interrupted: |stopping after \d+ failure|_pytest\.outcomes\.Exit).*`, `^INTERNALERROR> .*|^Fatal Python error: .*`},
	Uncollected: "Point `test` at the folder that has those files, and check that their names fit the runner's pattern. " +
		"To change the pattern, give unittest -p, or pytest -o python_files=tests.py. For Django, use `manage.py test` or pytest-django.",
	ModuleFiles: []string{"pyproject.toml", "setup.py"},
	Unbuilt:     "Install %s in `setup`, and run its tests in `test`.",
	Settings:    []string{"**/{pip.conf,uv.toml,poetry.toml,tox.ini,pytest.ini,conftest.py}"},
	Logins:      `^(?:UV_INDEX_\w+_(?:USERNAME|PASSWORD)|POETRY_HTTP_BASIC_\w+)$`,
}
