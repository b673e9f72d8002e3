package programs.launch.marked;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/** Each rank has its own copy of this class too. */
@Retention(RetentionPolicy.RUNTIME)
public @interface Marked {
  /** Any text. */
  String value();
}
