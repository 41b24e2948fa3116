package io.operatortoolkit.core.internal;

/**
 * Tags an HTTP client whose requests a simple transport can carry: they all go to the API server,
 * their bodies are text, and none of their callbacks blocks.
 */
public enum PlainRequests {
  TAG
}
