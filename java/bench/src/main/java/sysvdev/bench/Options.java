package sysvdev.bench;

import java.util.regex.Pattern;

/** The command line. */
record Options(int turns, Pattern only, double scale, double warmUpSeconds) {
  static final String USAGE =
      """
      usage: make bench ARGS='[OPTION...]'
        --turns N          timed batches for each contender and row (default: 7)
        --only REGEX       only the rows in whose SUITE:NAME/AMOUNT it is found
        --scale F          multiply the lengths of messages by F, up to 16
        --warm-up SECONDS  of Java, for a workload's first size (default: 0.5)""";

  static Options parse(String[] args) {
    int turns = 7;
    Pattern only = Pattern.compile("");
    double scale = 1;
    double warmUpSeconds = 0.5;
    for (int i = 0; i < args.length; i += 2) {
      if (i + 1 == args.length) {
        throw new IllegalArgumentException(args[i] + " is no option with a value");
      }
      String value = args[i + 1];
      switch (args[i]) {
        case "--turns" -> turns = Integer.parseInt(value);
        case "--only" -> only = Pattern.compile(value);
        case "--scale" -> scale = Double.parseDouble(value);
        case "--warm-up" -> warmUpSeconds = Double.parseDouble(value);
        default -> throw new IllegalArgumentException("there is no option " + args[i]);
      }
    }
    if (!(turns > 0 && scale > 0 && scale <= 16 && warmUpSeconds >= 0)) {
      throw new IllegalArgumentException("out of range: " + String.join(" ", args));
    }
    return new Options(turns, only, scale, warmUpSeconds);
  }
}
