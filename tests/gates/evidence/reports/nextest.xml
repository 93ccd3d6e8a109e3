<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="nextest-run" tests="3" failures="1" errors="0" uuid="2d3bcda3-ef80-4484-aa9e-2e0362ef7b14" timestamp="2026-12-26T21:43:34.762+00:00" time="0.540">
    <testsuite name="cart" tests="2" disabled="0" errors="0" failures="1">
        <testcase name="tests::ok" classname="cart" timestamp="2026-12-26T21:43:34.763+00:00" time="0.033">
        </testcase>
        <testcase name="tests::bad" classname="cart" timestamp="2026-12-26T21:43:34.764+00:00" time="0.337">
            <failure message="thread &apos;tests::bad&apos; (14432) panicked at src/lib.rs:1:61" type="test failure with exit code 101">thread &apos;tests::bad&apos; (14432) panicked at src/lib.rs:1:61:
assertion `left == right` failed
  left: 1
 right: 2
stack backtrace:
   0: __rustc::rust_begin_unwind
             at ./src/lib.rs:1:61
             at ./src/lib.rs:1:60
note: Some details are omitted, run with `RUST_BACKTRACE=full` for a verbose backtrace.</failure>
            <rerunFailure timestamp="2026-12-26T21:43:35.105+00:00" time="0.194" message="thread &apos;tests::bad&apos; (14437) panicked at src/lib.rs:1:61" type="test failure with exit code 101">thread &apos;tests::bad&apos; (14437) panicked at src/lib.rs:1:61:
assertion `left == right` failed
  left: 1
 right: 2
stack backtrace:
   0: __rustc::rust_begin_unwind
             at ./src/lib.rs:1:61
             at ./src/lib.rs:1:60
note: Some details are omitted, run with `RUST_BACKTRACE=full` for a verbose backtrace.
                <system-out>
running 1 test
test tests::bad ... FAILED

failures:

failures:
    tests::bad

test result: FAILED. 0 passed; 1 failed; 0 ignored; 0 measured; 2 filtered out; finished in 0.17s

</system-out>
                <system-err>
thread &apos;tests::bad&apos; (14437) panicked at src/lib.rs:1:61:
assertion `left == right` failed
  left: 1
 right: 2
stack backtrace:
   0: __rustc::rust_begin_unwind
             at ./src/lib.rs:1:61
             at ./src/lib.rs:1:60
note: Some details are omitted, run with `RUST_BACKTRACE=full` for a verbose backtrace.
</system-err>
            </rerunFailure>
            <system-out>
running 1 test
test tests::bad ... FAILED

failures:

failures:
    tests::bad

test result: FAILED. 0 passed; 1 failed; 0 ignored; 0 measured; 2 filtered out; finished in 0.31s

</system-out>
            <system-err>
thread &apos;tests::bad&apos; (14432) panicked at src/lib.rs:1:61:
assertion `left == right` failed
  left: 1
 right: 2
stack backtrace:
   0: __rustc::rust_begin_unwind
             at ./src/lib.rs:1:61
             at ./src/lib.rs:1:60
note: Some details are omitted, run with `RUST_BACKTRACE=full` for a verbose backtrace.
</system-err>
        </testcase>
    </testsuite>
    <testsuite name="cart::t" tests="1" disabled="0" errors="0" failures="0">
        <testcase name="flaky" classname="cart::t" timestamp="2026-12-26T21:43:35.130+00:00" time="0.039">
            <flakyFailure timestamp="2026-12-26T21:43:34.797+00:00" time="0.333" message="thread &apos;flaky&apos; (14435) panicked at tests/t.rs:1:103" type="test failure with exit code 101">thread &apos;flaky&apos; (14435) panicked at tests/t.rs:1:103:
once
stack backtrace:
   0: __rustc::rust_begin_unwind
             at ./tests/t.rs:1:103
             at ./tests/t.rs:1:19
note: Some details are omitted, run with `RUST_BACKTRACE=full` for a verbose backtrace.
                <system-out>
running 1 test
test flaky ... FAILED

failures:

failures:
    flaky

test result: FAILED. 0 passed; 1 failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.30s

</system-out>
                <system-err>
thread &apos;flaky&apos; (14435) panicked at tests/t.rs:1:103:
once
stack backtrace:
   0: __rustc::rust_begin_unwind
             at ./tests/t.rs:1:103
             at ./tests/t.rs:1:19
note: Some details are omitted, run with `RUST_BACKTRACE=full` for a verbose backtrace.
</system-err>
            </flakyFailure>
        </testcase>
    </testsuite>
</testsuites>
