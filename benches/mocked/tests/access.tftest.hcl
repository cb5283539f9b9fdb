mock_provider "aws" {
  mock_data "aws_caller_identity" {
    defaults = { account_id = "123456789012" }
  }
  mock_resource "aws_sqs_queue" {
    defaults = { arn = "arn:aws:sqs:us-east-1:123456789012:queue" }
  }
  mock_resource "aws_kms_key" {
    defaults = { arn = "arn:aws:kms:us-east-1:123456789012:key/uploads" }
  }
}

run "role" {
  command = plan
  assert {
    condition     = jsondecode(aws_iam_role.worker.assume_role_policy).Statement[0].Principal.Service == "ecs-tasks.amazonaws.com"
    error_message = "A task cannot take the role."
  }
}

run "tags" {
  command = plan
  variables {
    tags = { Team = "media" }
  }
  assert {
    condition     = aws_iam_role.worker.tags.Team == "media" && aws_iam_role.worker.tags.Service == "uploads"
    error_message = "The tags are not merged."
  }
}

run "no_key" {
  command = plan
  assert {
    condition     = length(aws_kms_key.this) == 0
    error_message = "There is a key that nobody asked for."
  }
}

run "create" {
  assert {
    condition     = length(jsondecode(aws_iam_role_policy.worker.policy).Statement) == 2
    error_message = "The role may do too much."
  }
}

run "own_key" {
  variables {
    own_key = true
  }
  assert {
    condition     = jsondecode(aws_iam_role_policy.worker.policy).Statement[2].Resource == [aws_kms_key.this[0].arn]
    error_message = "The role cannot decrypt."
  }
}
