<?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests"><testsuite name="pytest" errors="1" failures="2" skipped="1" tests="7" time="0.093" timestamp="2026-12-26T21:43:28.953003+00:00" hostname="vm"><testcase classname="" name="tests.test_b" time="0.000"><error message="collection failure">ImportError while importing test module '/project/tests/test_b.py'.
Hint: make sure your test modules/packages have valid Python names.
Traceback:
/usr/lib/python3.11/importlib/__init__.py:126: in import_module
    return _bootstrap._gcd_import(name[level:], package, level)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
tests/test_b.py:1: in &lt;module&gt;
    import nope
E   ModuleNotFoundError: No module named 'nope'</error></testcase><testcase classname="tests.test_a.TestA" name="test_ok" time="0.001" /><testcase classname="tests.test_a.TestA" name="test_p[1]" time="0.001" /><testcase classname="tests.test_a.TestA" name="test_p[2]" time="0.001"><failure message="assert 2 == 1">self = &lt;test_a.TestA object at 0x7fe7d1d10cd0&gt;, x = 2

    @pytest.mark.parametrize("x",[1,2])
&gt;   def test_p(self,x): assert x==1
                        ^^^^^^^^^^^
E   assert 2 == 1

tests/test_a.py:5: AssertionError</failure></testcase><testcase classname="tests.test_a" name="test_x" time="0.000"><skipped type="pytest.xfail" message="" /></testcase><testcase classname="tests.test_a" name="test_flaky" time="0.000" /><testcase classname="tests.test_a" name="test_flaky" time="0.000" /><testcase classname="tests.test_a" name="test_hopeless" time="0.000" /><testcase classname="tests.test_a" name="test_hopeless" time="0.000" /><testcase classname="tests.test_a" name="test_hopeless" time="0.000"><failure message="AssertionError: boom&#10;assert 0">@pytest.mark.flaky(reruns=2)
&gt;   def test_hopeless(): assert 0, "boom"
                         ^^^^^^^^^^^^^^^^
E   AssertionError: boom
E   assert 0

tests/test_a.py:13: AssertionError</failure></testcase></testsuite></testsuites>