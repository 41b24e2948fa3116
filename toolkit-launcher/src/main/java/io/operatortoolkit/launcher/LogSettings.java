package io.operatortoolkit.launcher;

import org.slf4j.event.Level;

/**
 * What the {@code --zap-*} flags come to.
 *
 * @param stackTracesFrom a {@link Level#toInt()}, or {@link #NEVER}
 */
record LogSettings(boolean json, Level level, int stackTracesFrom, TimeEncoding time) {
  static final int NEVER = Integer.MAX_VALUE;
}
