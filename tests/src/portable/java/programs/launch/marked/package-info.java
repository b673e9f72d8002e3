/** A package with an annotation that shows at run time. */
@Marked("by hand")
package programs.launch.marked;
