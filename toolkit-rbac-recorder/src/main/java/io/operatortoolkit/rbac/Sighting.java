package io.operatortoolkit.rbac;

/** A need, and the test during which it arose; empty outside a test. */
record Sighting(Need need, String test) {}
