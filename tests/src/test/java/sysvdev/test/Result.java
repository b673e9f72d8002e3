package sysvdev.test;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;

/** How a command ended. A death by signal has the status 128 plus its number. */
public record Result(List<String> command, int status, String out, String err) {
  private static final int SHOWN_CHARACTERS = 8000;

  public Result assertSuccess() {
    return assertStatus(0);
  }

  public Result assertStatus(int expected) {
    assertEquals(expected, status, this::toString);
    return this;
  }

  public Result assertFailure() {
    assertNotEquals(0, status, this::toString);
    return this;
  }

  /** Asserts that stdout contains each of the parts. */
  public Result assertOut(String... parts) {
    return assertContains("stdout", out, parts);
  }

  /** Asserts that stderr contains each of the parts. */
  public Result assertErr(String... parts) {
    return assertContains("stderr", err, parts);
  }

  /** The lines of stdout. */
  public List<String> lines() {
    return out.lines().toList();
  }

  @Override
  public String toString() {
    return String.join(" ", command) + "\nstatus " + status
        + "\n--- stdout\n" + abridge(out) + "\n--- stderr\n" + abridge(err) + "\n";
  }

  private Result assertContains(String stream, String text, String... parts) {
    for (String part : parts) {
      assertTrue(text.contains(part), () -> stream + " lacks \"" + part + "\": " + this);
    }
    return this;
  }

  private static String abridge(String text) {
    int half = SHOWN_CHARACTERS / 2;
    return text.length() <= SHOWN_CHARACTERS
        ? text
        : text.substring(0, half) + "\n[...]\n" + text.substring(text.length() - half);
  }
}
