package sysvdev.bench;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * One table of the results. Each of {@code ours} gets a ratio against the faster of {@code peers}.
 * The {@code references} are not timed, and only add their checksums.
 */
record Suite(
    String name,
    String title,
    Kind kind,
    int ranks,
    List<String> rows,
    List<Contender> ours,
    List<Contender> peers,
    List<Contender> references) {

  /** How the rows are measured. */
  enum Kind {
    /** By jobs that stay running and take turns. */
    TURNS,
    /** By one job, which takes the rows as arguments and prints a figure for each. */
    COSTS,
    /** The same, in a fresh job for each turn. */
    COLD,
    /** A row is a class and its arguments, which prints the time that it took. */
    EXAMPLE,
    /** The wall time of a job that does nothing. */
    EMPTY
  }

  List<Contender> contenders() {
    return Stream.concat(ours.stream(), peers.stream()).toList();
  }

  /** Keeps the rows in whose {@code SUITE:ROW} the pattern is found. */
  Suite only(Pattern wanted) {
    List<String> kept = rows.stream().filter(it -> wanted.matcher(name + ":" + it).find()).toList();
    return new Suite(name, title, kind, ranks, kept, ours, peers, references);
  }
}
