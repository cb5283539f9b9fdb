# A bucket that tells queues of its new files, and the role of the workers that read them.
terraform {
  required_providers {
    aws = { source = "hashicorp/aws" }
  }
}

data "aws_caller_identity" "current" {}

locals {
  prefix        = "${var.name}-${var.environment}"
  is_production = var.environment == "production"
  tags          = merge({ Service = var.name, Environment = var.environment }, var.tags)
}

resource "aws_kms_key" "this" {
  count               = var.own_key ? 1 : 0
  enable_key_rotation = true
  tags                = local.tags
}

resource "aws_s3_bucket" "this" {
  bucket        = "${local.prefix}-${data.aws_caller_identity.current.account_id}"
  force_destroy = !local.is_production
  tags          = local.tags
}

resource "aws_s3_bucket_versioning" "this" {
  bucket = aws_s3_bucket.this.id
  versioning_configuration {
    status = local.is_production ? "Enabled" : "Suspended"
  }
}

resource "aws_s3_bucket_public_access_block" "this" {
  bucket                  = aws_s3_bucket.this.id
  block_public_acls       = true
  block_public_policy     = true
  ignore_public_acls      = true
  restrict_public_buckets = true
}

resource "aws_s3_bucket_lifecycle_configuration" "this" {
  count  = var.expire_after_days == null ? 0 : 1
  bucket = aws_s3_bucket.this.id
  rule {
    id     = "expire"
    status = "Enabled"
    filter {}
    expiration {
      days = var.expire_after_days
    }
  }
}

resource "aws_sqs_queue" "failed" {
  name                      = "${local.prefix}-failed"
  message_retention_seconds = 14 * 24 * 60 * 60
  tags                      = local.tags
}

resource "aws_sqs_queue" "work" {
  for_each                   = var.queues
  name                       = "${local.prefix}-${each.key}"
  visibility_timeout_seconds = each.value.timeout
  kms_master_key_id          = one(aws_kms_key.this[*].arn)
  redrive_policy             = jsonencode({ deadLetterTargetArn = aws_sqs_queue.failed.arn, maxReceiveCount = 5 })
  tags                       = local.tags
}

resource "aws_s3_bucket_notification" "this" {
  bucket = aws_s3_bucket.this.id
  dynamic "queue" {
    for_each = var.queues
    content {
      queue_arn     = aws_sqs_queue.work[queue.key].arn
      events        = ["s3:ObjectCreated:*"]
      filter_prefix = "${queue.key}/"
      filter_suffix = queue.value.suffix
    }
  }
}

resource "aws_cloudwatch_metric_alarm" "failed" {
  count               = local.is_production ? 1 : 0
  alarm_name          = "${local.prefix}-failed"
  namespace           = "AWS/SQS"
  metric_name         = "ApproximateNumberOfMessagesVisible"
  dimensions          = { QueueName = aws_sqs_queue.failed.name }
  statistic           = "Maximum"
  comparison_operator = "GreaterThanThreshold"
  threshold           = 0
  period              = 300
  evaluation_periods  = 1
}

resource "aws_iam_role" "worker" {
  name = "${local.prefix}-worker"
  assume_role_policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "ecs-tasks.amazonaws.com" } }]
  })
  tags = local.tags
}

resource "aws_iam_role_policy" "worker" {
  role = aws_iam_role.worker.name
  policy = jsonencode({
    Version = "2012-10-17"
    Statement = concat(
      [{ Effect = "Allow", Action = ["s3:GetObject"], Resource = [for name, _ in var.queues : "${aws_s3_bucket.this.arn}/${name}/*"] }],
      [{ Effect = "Allow", Action = ["sqs:ReceiveMessage", "sqs:DeleteMessage"], Resource = values(aws_sqs_queue.work)[*].arn }],
      [for key in aws_kms_key.this : { Effect = "Allow", Action = ["kms:Decrypt"], Resource = [key.arn] }],
    )
  })
}

output "bucket" {
  value = aws_s3_bucket.this.bucket
}

output "queue_urls" {
  value = { for name, queue in aws_sqs_queue.work : name => queue.url }
}
