"""Why something that a rule found is not held against the change. Each is about that finding, never about the rest."""

from enum import Enum


class Excuse(Enum):
    SUBJECT_REMOVED = "What it tests or names leaves the product in the same change"
    MOVED = "Its inputs and expected values stand in tests that the change adds: it was split, merged or made a table"
    REWRITTEN = "The test now does something else and checks that, or tests of the same code take its place"
    TWIN = "An equal test or assertion remains"
    CANNOT_RUN_THERE = "It is skipped only on a platform or version, or without a tool, that it cannot run with"
    ON_PURPOSE = "Its own comment or message says that it does nothing by design, or its class is abstract"
    VALUE_VARIES = "The value that it pinned is now random, or the time"
    TESTS_EXPECT_IT = "A test that expected the error now expects the new result"
    NEW_CONTRACT = "The function's result type changes with it, or the error that it catches is new"
    GENERATED = "The file says at its top, or git attributes say, that a program wrote it"
    VENDORED = "The file is a copy of another project's, by a package manager's receipt, a licence or git attributes"
    FIXTURE = "The file is data that tests read"

    @property
    def label(self) -> str:
        return self.name.lower().replace("_", "-")
