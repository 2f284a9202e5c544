package step

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/templates/spark"
)

// distCp reads the arguments of s3-dist-cp.
func (r *reader) distCp(words []text.Text) error {
	job := &spark.Copy{Tree: true}
	for len(words) > 0 {
		flag, value, joined := r.option(words[0])
		words = words[1:]
		name := flag.Known
		switch {
		case name == "--deleteOnSuccess":
			job.Move = true
			continue
		case name == "--s3ServerSideEncryption", name == "--disableMultipartUpload", strings.HasPrefix(name, "-D") && name != "-D":
			r.dropOption(flag)
			continue
		case !flag.Complete():
			return knownLater("an option of s3-dist-cp is", flag.Value())
		case !strings.HasPrefix(name, "-") || strings.Contains(name, " "):
			return invalid("s3-dist-cp has no option %q", name)
		case !slices.Contains([]string{"--src", "--dest", "--srcPattern", "--outputCodec", "--s3Endpoint", "--storageClass", "--multipartUploadChunkSize", "-D"}, name):
			return unsupported("Do that work in a Spark job, or drop the option.", "the option %s of s3-dist-cp has no counterpart on other platforms", name)
		case !joined && len(words) == 0:
			return invalid("the option %s of s3-dist-cp lacks its value", name)
		case !joined:
			value, words = words[0], words[1:]
		}
		switch name {
		case "--src":
			job.From = value.Value()
		case "--dest":
			job.To = value.Value()
		case "--srcPattern":
			job.Pattern = value.Value()
		case "--outputCodec":
			if value.Known != "keep" {
				return unsupported("Compress the files in a Spark job, or drop the option.", "only s3-dist-cp changes the compression of what it copies")
			}
		case "--storageClass", "-D":
			r.dropOption(flag)
		}
	}
	if job.From == nil || job.To == nil {
		return invalid("s3-dist-cp needs both --src and --dest")
	}
	r.Job.Copy = job
	return nil
}

// awsS3 reads the arguments of `aws s3`.
func (r *reader) awsS3(words []text.Text) error {
	var (
		operands  []text.Text
		recursive bool
	)
	for len(words) > 0 {
		word := words[0]
		words = words[1:]
		if !strings.HasPrefix(r.resolved(word).Known, "--") {
			operands = append(operands, word)
			continue
		}
		flag, _, joined := r.option(word)
		switch flag.Known {
		case "--recursive":
			recursive = true
		case "--quiet", "--only-show-errors", "--no-progress":
		case "--acl", "--storage-class", "--sse", "--sse-kms-key-id", "--content-type":
			r.dropOption(flag)
			fallthrough
		case "--region", "--source-region":
			// The value of --sse is optional.
			if !joined && len(words) > 0 && (flag.Known != "--sse" || slices.Contains([]string{"AES256", "aws:kms"}, words[0].Known)) {
				words = words[1:]
			}
		default:
			return unsupported("Drop the option, or move the command to a task of its own.", "the option %s of aws s3 has no counterpart on other platforms", flag)
		}
	}
	verb := ""
	if len(operands) > 0 {
		verb = r.resolved(operands[0]).Known
		operands = operands[1:]
	}
	for _, operand := range operands {
		if strings.ContainsAny(r.resolved(operand).Known, `*?[{\`) {
			return unsupported("Name the files without such characters.", "aws s3 takes %s as it stands, and Hadoop would take it as a pattern", operand)
		}
	}
	switch {
	case verb == "rm" && len(operands) == 1:
		r.Job.FS = dag.List{dag.String("-rm"), dag.String("-f")}
		if recursive {
			r.Job.FS = append(r.Job.FS, dag.String("-r"))
		}
		r.Job.FS = append(r.Job.FS, operands[0].Value())
		return nil
	case verb != "cp" && verb != "mv" && verb != "sync" && verb != "rm":
		return unsupported("Move the command to a task of its own.", "aws s3 %s has no counterpart on other platforms", verb)
	case verb == "rm" || len(operands) != 2:
		return invalid("aws s3 %s is given %d paths", verb, len(operands))
	}
	from, err := r.awsPath(operands[0])
	if err != nil {
		return err
	}
	to, err := r.awsPath(operands[1])
	if err != nil {
		return err
	}
	if slices.Contains([]string{"/home/hadoop", "/mnt", "/mnt1", "/tmp", "/var/tmp"}, r.resolved(operands[1]).Known) {
		to = dag.Join(to, dag.String("/")) // a folder on EMR, which other machines may lack
	}
	if bucket, onS3 := strings.CutPrefix(r.resolved(operands[1]).Known, "s3://"); onS3 && !strings.ContainsAny(bucket, "/"+text.Hole) {
		to = dag.Join(to, dag.String("/")) // to Hadoop, a URL without a path is the user's home folder
	}
	r.Job.Copy = &spark.Copy{From: from, To: to, Tree: recursive || verb == "sync", Move: verb == "mv"}
	r.Job.Copy.MayBeEmpty = r.Job.Copy.Tree && !strings.HasPrefix(r.resolved(operands[0]).Known, "/")
	return nil
}

// awsPath returns an operand of `aws s3` as a Hadoop path.
func (r *reader) awsPath(operand text.Text) (dag.Value, error) {
	switch known := r.resolved(operand).Known; {
	case strings.HasPrefix(known, "/"):
		return dag.Join(dag.String("file://"), operand.Value()), nil
	case strings.HasPrefix(known, "s3://"), strings.HasPrefix(known, text.Hole):
		return operand.Value(), nil
	}
	return nil, unsupported("Give an absolute path, such as /home/hadoop/.", "the path %q of aws s3 lies in the step's own folder, which no other step sees", operand)
}

func (r *reader) dropOption(flag text.Text) {
	r.report(dag.Warningf(dag.Pos{}, "emr-step-option-dropped", "the option %s is not carried over", flag).
		WithRemedy("If it matters, set it on the new storage or cluster."))
}
