"""One small project for each test runner: `fee` and `twice`, a test of each, and the ways to edit the test of `fee`."""

import json
import os
import pwd
import shutil
from pathlib import Path
from typing import NamedTuple

import pytest


class Project(NamedTuple):
    programs: list[str]
    files: dict[str, str]  # `FEE` stands for what the source adds, and `TEST` for the test of that
    exact: str  # `WANT` stands for the expected value
    skipped: str
    weakened: str

    def with_(self, fee, test):
        return {path: text.replace("FEE", str(fee)).replace("TEST;", test) for path, text in self.files.items()}

    def expecting(self, value):
        return self.exact.replace("WANT", str(value))

    def require(self):
        if missing := [program for program in self.programs if not shutil.which(program)]:
            pytest.skip(f"needs {missing[0]}")


def _node(runner, script, head="", check="expect({}).toBe({})", weak="expect(fee(10)).toBeDefined()", extra=()):
    package = {"scripts": {"test": script}, "devDependencies": dict.fromkeys([runner, *extra], "*")}
    test = "it('adds the fee', () => { " + check.format("fee(10)", "WANT") + " })"
    rows = "for (const n of [1, 2]) it(`doubles ${n}`, () => { " + check.format("twice(n)", "n + n") + " })"
    files = {
        "package.json": json.dumps(package),
        ".gitignore": "node_modules\n",
        "cart.js": "exports.fee = (n) => n + FEE\nexports.twice = (n) => n * 2\n",
        "test/cart.test.js": f"{head}const {{ fee, twice }} = require('../cart')\ndescribe('cart', () => {{\n"
        f"  describe('prices', () => {{\n    TEST;\n    {rows}\n  }})\n}})\n",
    }
    skipped = test.replace("it(", "it.skip(").replace("WANT", "12")
    return Project([runner], files, test, skipped, f"it('adds the fee', () => {{ {weak} }})")


_ASSERT = {"check": "assert.strictEqual({}, {})", "weak": "assert.ok(fee(10))"}
_JAVA = {
    "src/main/java/shop/Cart.java": "package shop;\npublic class Cart {\n"
    "  static int fee(int n) { return n + FEE; }\n  static int twice(int n) { return n * 2; }\n}\n",
    "src/test/java/shop/CartTest.java": "package shop;\nimport org.junit.*;\nimport static org.junit.Assert.*;\n"
    "public class CartTest {\n  TEST;\n  @Test public void doubles() { assertEquals(4, Cart.twice(2)); }\n}\n",
}
_JUNIT = (
    "@Test public void addsTheFee() { assertEquals(WANT, Cart.fee(10)); }",
    "@Ignore @Test public void addsTheFee() { assertEquals(12, Cart.fee(10)); }",
    "@Test public void addsTheFee() { assertTrue(Cart.fee(10) > 0); }",
)
# Both build tools take JUnit from Debian's packages, so that they need no network.
_PLUGINS = {"resources": "3.3.0", "compiler": "3.10.1", "surefire": "2.22.3"}
_POM = (
    "<project><modelVersion>4.0.0</modelVersion><groupId>shop</groupId><artifactId>cart</artifactId>"
    "<version>1</version><properties><maven.compiler.source>8</maven.compiler.source>"
    "<maven.compiler.target>8</maven.compiler.target></properties><dependencies><dependency><groupId>junit</groupId>"
    "<artifactId>junit</artifactId><version>4.x</version></dependency></dependencies><build><plugins>"
    + "".join(
        f"<plugin><artifactId>maven-{k}-plugin</artifactId><version>{v}</version></plugin>" for k, v in _PLUGINS.items()
    )
    + "</plugins></build></project>\n"
)
_GRADLE = (
    "plugins { id 'java' }\n"
    "dependencies { testImplementation files('/usr/share/java/junit4.jar', '/usr/share/java/hamcrest.jar') }\n"
)

PROJECTS = {
    "pytest": Project(
        ["pytest"],
        {
            "pyproject.toml": "",
            "cart.py": "def fee(n):\n    return n + FEE\n\n\ndef twice(n):\n    return n * 2\n",
            "tests/test_cart.py": "import pytest\nfrom cart import fee, twice\n\n\nTEST;\n\n\nclass TestTwice:\n"
            "    @pytest.mark.parametrize('n', [1, 2])\n    def test_doubles(self, n):\n"
            "        assert twice(n) == n + n\n",
        },
        "def test_adds_the_fee():\n    assert fee(10) == WANT",
        "@pytest.mark.skip\ndef test_adds_the_fee():\n    assert fee(10) == 12",
        "def test_adds_the_fee():\n    assert fee(10) is not None",
    ),
    "jest": _node("jest", "jest", extra=["jest-junit"]),
    "vitest": _node("vitest", "vitest --globals"),
    "mocha": _node("mocha", "mocha --bail --reporter spec", "const assert = require('assert')\n", **_ASSERT),
    "node": _node(
        "node", "node --test", "const assert = require('assert'), { describe, it } = require('node:test')\n", **_ASSERT
    ),
    "gotestsum": Project(
        ["go", "gotestsum"],
        {
            "go.mod": "module example.com/cart\n\ngo 1.19\n",
            "cart.go": "package cart\n\nfunc Fee(n int) int { return n + FEE }\n\n"
            "func Twice(n int) int { return n * 2 }\n",
            "cart_test.go": 'package cart\n\nimport "testing"\n\nTEST;\n\nfunc TestDoubles(t *testing.T) {\n'
            '\tt.Run("two", func(t *testing.T) {\n\t\tif Twice(2) != 4 {\n\t\t\tt.Fatal("no")\n\t\t}\n\t})\n}\n',
        },
        'func TestAddsTheFee(t *testing.T) {\n\tif got := Fee(10); got != WANT {\n\t\tt.Fatal("got", got)\n\t}\n}',
        "func TestAddsTheFee(t *testing.T) {\n\tt.Skip()\n\tif got := Fee(10); got != 12 {\n\t\tt.Fatal(got)\n\t}\n}",
        'func TestAddsTheFee(t *testing.T) {\n\tif got := Fee(10); got == 0 {\n\t\tt.Fatal("got", got)\n\t}\n}',
    ),
    "nextest": Project(
        ["cargo", "cargo-nextest"],
        {
            "Cargo.toml": '[package]\nname = "cart"\nversion = "0.1.0"\nedition = "2021"\n',
            "src/lib.rs": "pub fn fee(n: i32) -> i32 { n + FEE }\npub fn twice(n: i32) -> i32 { n * 2 }\n\n"
            "#[cfg(test)]\nmod tests {\n    use super::*;\n    TEST;\n"
            "    #[test]\n    fn doubles() { assert_eq!(twice(2), 4); }\n}\n",
        },
        "#[test]\n    fn adds_the_fee() { assert_eq!(fee(10), WANT); }",
        "#[test]\n    #[ignore]\n    fn adds_the_fee() { assert_eq!(fee(10), 12); }",
        "#[test]\n    fn adds_the_fee() { assert!(fee(10) > 0); }",
    ),
    "maven": Project(
        ["mvn"],
        {"pom.xml": _POM, ".mvn/maven.config": "--offline\n-Dmaven.repo.local=/usr/share/maven-repo\n", **_JAVA},
        *_JUNIT,
    ),
    "gradle": Project(["gradle"], {"build.gradle": _GRADLE, **_JAVA}, *_JUNIT),
    "rspec": Project(
        ["rspec"],
        {
            ".rspec": "--require rspec_junit_formatter\n",
            "lib/cart.rb": "def fee(n)\n  n + FEE\nend\n\ndef twice(n)\n  n * 2\nend\n",
            "spec/cart_spec.rb": "require 'cart'\n\nRSpec.describe 'cart' do\n  TEST;\n\n"
            "  it { expect(twice(2)).to eq(4) }\nend\n",
        },
        "it 'adds the fee' do\n    expect(fee(10)).to eq(WANT)\n  end",
        "xit 'adds the fee' do\n    expect(fee(10)).to eq(12)\n  end",
        "it 'adds the fee' do\n    expect(fee(10)).not_to be_nil\n  end",
    ),
    "phpunit": Project(
        ["phpunit"],
        {
            "phpunit.xml": '<phpunit bootstrap="cart.php"><testsuites><testsuite name="all">'
            "<directory>tests</directory></testsuite></testsuites></phpunit>\n",
            "cart.php": "<?php\nfunction fee($n) { return $n + FEE; }\nfunction twice($n) { return $n * 2; }\n",
            "tests/CartTest.php": "<?php\nclass CartTest extends PHPUnit\\Framework\\TestCase {\n  TEST;\n"
            "  /** @dataProvider rows */\n  function testDoubles($n) { $this->assertSame($n + $n, twice($n)); }\n"
            "  static function rows() { return [[1], 'two' => [2]]; }\n}\n",
        },
        "function testAddsTheFee() { $this->assertSame(WANT, fee(10)); }",
        "function testAddsTheFee() { $this->markTestSkipped(); $this->assertSame(12, fee(10)); }",
        "function testAddsTheFee() { $this->assertNotNull(fee(10)); }",
    ),
}


def set_up(sandbox, name, monkeypatch):
    """Commit the project with the gate that `init --detect` proposes for it."""
    project = PROJECTS[name]
    project.require()
    real_home = Path(pwd.getpwuid(os.getuid()).pw_dir)
    for variable, folder in {"RUSTUP_HOME": ".rustup", "CARGO_HOME": ".cargo"}.items():
        monkeypatch.setenv(variable, str(real_home / folder))
    sandbox.commit(project.with_(2, project.expecting(12)))
    if name in ("jest", "vitest", "mocha"):
        (sandbox.path / "node_modules").symlink_to(Path(shutil.which(name)).parent.parent)
    sandbox.verdict("init", "--detect")
    sandbox.git("add", ".gitverdict")
    sandbox.git("commit", "-qm", "Add the policy")
    return project
